const MONTHS = 'JanFebMarAprMayJunJulAugSepOctNovDec';
const COMMON_LOG_TIME = /^\[?(\d\d?)\/(\w{3})\/(\d{4}):(\d\d:\d\d:\d\d(?:\.\d+)?) ?([+-]\d{4})?\]?$/;
const ISO_TIME = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d:\d\d)(?:[.,](\d+))? ?(Z|UTC|[+-]\d\d:?\d\d)?$/;

/** Milliseconds since 1970, or NaN. A time with no zone is taken as UTC, so the result is the same everywhere. */
export function parseTime(written: unknown): number {
  const text = String(written);
  if (/^\d{9,19}(\.\d+)?$/.test(text)) {
    // Seconds, or milli-, micro- or nanoseconds: only one reading falls between 1973 and 5138.
    let ms = Number(text) * 1000;
    while (ms >= 1e14) ms /= 1000;
    return ms;
  }
  const iso = ISO_TIME.exec(text);
  if (iso) return Date.parse(`${iso[1]}T${iso[2]}.${iso[3] ?? 0}${iso[4]?.replace('UTC', 'Z') ?? 'Z'}`);
  const common = COMMON_LOG_TIME.exec(text);
  if (!common) return Number.NaN;
  const month = String(MONTHS.indexOf(common[2] as string) / 3 + 1).padStart(2, '0');
  return Date.parse(`${common[3]}-${month}-${common[1]?.padStart(2, '0')}T${common[4]}${common[5] ?? 'Z'}`);
}

export const MS_PER = { s: 1000, ms: 1, us: 1e-3, ns: 1e-6 };
export type Unit = keyof typeof MS_PER;

/** A number, and the unit written after it if there is one. Of nginx's list of upstream times, the first. */
export function parseSpan(written: unknown): { amount: number; unit?: Unit } | undefined {
  const [, amount, unit] =
    /^(\d+(?:[.,]\d+)?(?:[eE][+-]?\d+)?) ?(s|ms|[uµ]s|ns)?(?:$|, | :)/.exec(String(written)) ?? [];
  return amount === undefined
    ? undefined
    : { amount: Number(amount.replace(',', '.')), unit: unit?.replace('µ', 'u') as Unit | undefined };
}
