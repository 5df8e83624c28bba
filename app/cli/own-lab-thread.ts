import { parentPort } from 'node:worker_threads';
import { pino } from 'pino';
import { startServer } from '../http/server.ts';
import { labSettings } from '../lab/settings.ts';

const log = pino({ level: 'silent' });
const { url } = await startServer({ host: '127.0.0.1', port: 0, settings: labSettings.parse({}), log });
parentPort?.postMessage(url);
