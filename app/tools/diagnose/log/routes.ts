const MOST_ROUTES = 1000;
/** A capital inside it would be more like a token. */
const WORD = /^[a-zA-Z][a-z_.-]{0,29}$/;
/** These say nothing of what follows them. */
const PREFIX = /^(api|v\d{1,2})$/i;

/**
 * Groups paths by their first telling word, as in /cart/*. That is all of a path that goes into a scenario:
 * the rest, where ids and queries are, becomes a star.
 */
export class Routes {
  readonly names = ['other pages'];
  readonly #numbers = new Map<string, number>();

  numberOf(path: string): number {
    const name = routeOf(path);
    if (!this.#numbers.has(name) && this.names.length < MOST_ROUTES) this.#numbers.set(name, this.names.push(name) - 1);
    return this.#numbers.get(name) ?? 0;
  }
}

function routeOf(path: string): string {
  // Cache keys, such as product:7, have other separators.
  const segments = (/^\/?([^?#;]*)/.exec(path)?.[1] ?? '').split(/[/:]/, 4);
  let route = '';
  for (const [at, segment] of segments.entries()) {
    const isPrefix = PREFIX.test(segment) && at < 2;
    if (!isPrefix && !WORD.test(segment)) return segment === '' ? route || '/' : `${route}/*`;
    route += `/${segment}`;
    if (!isPrefix) return segments[at + 1] ? `${route}/*` : route;
  }
  return route;
}
