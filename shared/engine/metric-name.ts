/** A metric of one traffic has that traffic's name in front, as in `orders.success_rate`. */
export function partsOf(metric: string): { name: string; traffic?: string } {
  const [name = '', traffic] = metric.split('.').reverse();
  return { name, traffic };
}

export const isByMinute = (metric: string) => partsOf(metric).name.startsWith('worst_minute');
