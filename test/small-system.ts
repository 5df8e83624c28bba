import { patched } from '../shared/model/scenario/patch.ts';
import { runScenario } from './cases.ts';

/** A system that is small and regular enough to work out its figures by hand. */
const BASE = {
  duration: '10s',
  traffic: { api: { rps: 10, arrivals: 'even', cost: '10ms' } },
  origin: { pool: 'unlimited' },
};

/** The result of that system with some changes. */
export const one = async (...changes) => (await runScenario(changes.reduce(patched, BASE)))['as-is'];

export const api = (settings) => ({ traffic: { api: settings } });
