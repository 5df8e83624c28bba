import type { Bench } from '../bench.ts';
import { busyDatabaseIncidents } from './busy-database.ts';
import { nginxIncidents } from './nginx.ts';

export const benchIncidents: Bench = async () => [...(await nginxIncidents()), ...(await busyDatabaseIncidents())];
