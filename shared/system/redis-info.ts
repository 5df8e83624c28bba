/** One section of INFO, by field name. */
export async function redisInfo(
  redis: { command(name: string, section: string): Promise<unknown> },
  section: string,
): Promise<Record<string, string>> {
  const text = String(await redis.command('INFO', section));
  return Object.fromEntries(Array.from(text.matchAll(/^(\w+):(.*?)\r?$/gm), ([, name, value]) => [name, value]));
}
