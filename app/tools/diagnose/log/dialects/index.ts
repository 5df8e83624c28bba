import { CDNS } from './cdns.ts';
import type { Dialect } from './dialect.ts';
import { APPLICATIONS, OTHERS, PROXIES } from './servers.ts';

/** The first that recognises an entry reads it. */
export const DIALECTS: Dialect[] = [...CDNS, ...PROXIES, ...APPLICATIONS, ...OTHERS];
