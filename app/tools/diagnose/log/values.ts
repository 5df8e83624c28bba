const MONTHS = 'janfebmaraprmayjunjulaugsepoctnovdec';
const CLOCK =
  /(?<hour>\d\d?):(?<minute>\d\d):(?<second>\d\d)(?:[.,](?<fraction>\d+))?\s?(?<half>[AP]M)?\s?(?:Z|UTC|GMT)?(?<zone>[+-]\d\d(?::?\d\d)?)?(?: UTC)?\]?$/;
const DATES = [
  /(?<year>\d{4})[-/.](?<month>\d\d?)[-/.](?<day>\d\d?)/,
  /(?<day>\d\d?)[-/ ](?<month>[a-z]{3})[a-z]*[-/ ](?<year>\d{4})/,
  /(?<month>[a-z]{3})[a-z]* (?<day>\d\d?),? (?<year>\d{4})/,
  /(?<day>\d\d?)\.(?<month>\d\d?)\.(?<year>\d{4})/,
  /(?<either>\d\d?)[-/](?<or>\d\d?)[-/](?<year>\d{4})/,
].map((date) => new RegExp(`^\\[?(?:[a-z]+, )?${date.source}(?:[T:]|,? | @ )${CLOCK.source}`, 'i'));

/** Milliseconds since 1970, or NaN. A time with no zone is taken as UTC, so the result is the same everywhere. */
export function parseTime(text: string): number {
  const compact = /^(20\d\d)([01]\d)([0-3]\d)T?([0-2]\d)([0-5]\d)([0-5]\d)\.?(\d{3})?Z?$/.exec(text)?.slice(1);
  if (compact) return parseTime(`${compact.slice(0, 3).join('-')} ${compact.slice(3, 6).join(':')}.${compact[6] ?? 0}`);
  if (/^\d{9,19}([.,]\d+)?$/.test(text)) {
    // Seconds, or milli-, micro- or nanoseconds: only one reading falls between 1973 and 5138.
    let ms = Number(text.replace(',', '.')) * 1000;
    while (ms >= 1e14) ms /= 1000;
    return ms;
  }
  let parts: Record<string, string | undefined> | undefined;
  for (const pattern of DATES) parts ??= pattern.exec(text)?.groups;
  if (!parts) return Number.NaN;

  const { year, either, or, minute, second, fraction = 0, half, zone = 'Z' } = parts;
  // 03/04 is in March where clocks say AM and PM. Elsewhere only a number above 12 can tell.
  const isMonthFirst = half !== undefined ? Number(either) <= 12 : Number(or) > 12 || either === or;
  const isDayFirst = Number(either) > 12;
  const [month = parts.month, day = parts.day] = isMonthFirst ? [either, or] : isDayFirst ? [or, either] : [];
  const monthNumber = Number(month) || MONTHS.indexOf(month?.toLowerCase() ?? '?') / 3 + 1;
  const hour = half ? (Number(parts.hour) % 12) + (half.toUpperCase() === 'PM' ? 12 : 0) : parts.hour;
  const two = (figure: unknown) => String(figure).padStart(2, '0');
  const offset = zone.length === 3 ? `${zone}00` : zone;
  return Date.parse(`${year}-${two(monthNumber)}-${two(day)}T${two(hour)}:${minute}:${second}.${fraction}${offset}`);
}

export const MS_PER = { s: 1000, ms: 1, us: 1e-3, ns: 1e-6 };
export type DurationUnit = keyof typeof MS_PER;

const SPELLINGS = new Map(
  Object.entries({
    s: 's sec secs seconds',
    ms: 'ms msec millis milliseconds',
    us: 'us µs μs usec micros microseconds',
    ns: 'ns nsec nanos nanoseconds',
  }).flatMap(([unit, spellings]) => spellings.split(' ').map((spelling) => [spelling, unit as DurationUnit])),
);

export const unitOf = (word: string) => SPELLINGS.get(word);

/** As Go writes a long time, and as .NET writes any. */
const IN_PARTS = [/^(?:(\d+)h)?(\d+)m([\d.]+)s$/, /^(\d\d):(\d\d):([\d.]+)$/];

/**
 * A number, and its unit: the one written after it, or else `usualUnit`. Of nginx's list of upstream times, the first.
 * A comma is a decimal one, except before groups of three digits in a unit that is smaller than a second.
 */
export function parseSpan(
  text: string,
  usualUnit?: DurationUnit,
): { amount: number; unit: DurationUnit | undefined } | undefined {
  const [, number, word] =
    /^(\d[\d.,' \u00A0\u202F]{0,24}?(?:[eE][+-]?\d+)?)\s?([a-zµμ]+)?(?:$|, | :)/.exec(text) ?? [];
  if (number === undefined) {
    const [, hours = 0, minutes, seconds] = IN_PARTS.map((pattern) => pattern.exec(text)).find(Boolean) ?? [];
    return seconds ? { amount: 3600 * Number(hours) + 60 * Number(minutes) + Number(seconds), unit: 's' } : undefined;
  }
  const unit = word ? unitOf(word) : usualUnit;
  const isGrouped = unit !== 's' && /^[1-9]\d{0,2}(,\d{3})+(\.\d+)?$/.test(number);
  const digits = number.replace(/[' \u00A0\u202F]|\.(?=.*,)/g, '');
  const amount = Number(isGrouped ? digits.replaceAll(',', '') : digits.replace(',', '.'));
  return Number.isNaN(amount) || (word && !unit) ? undefined : { amount, unit };
}
