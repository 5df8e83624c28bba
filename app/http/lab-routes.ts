import type { Request } from 'express';
import { z } from 'zod';
import type { Labs } from '../lab/labs.ts';
import { burstParams, burstReply, identity, labParams, stateReply, storeHealth, summaryReply } from '../lab/schemas.ts';
import { describeState } from '../lab/state.ts';
import { burstVariantNames, burstVariants } from '../lab/variants.ts';
import { addressOf, clientOf } from './client.ts';
import { progressLines } from './progress.ts';
import { type Route, route } from './route.ts';

export const IDENTITY = { stack: `Node.js ${process.versions.node}`, case: '13 - cache stampede' };

/** The lab that the request names. By default each client address has its own. */
export function labName(named: string | undefined, request: Pick<Request, 'socket'>): string {
  return named ?? addressOf(request);
}

/** The Case 13 contract. */
export function labRoutes(labs: Labs): Route[] {
  const bursts = burstVariantNames.map((variant) =>
    route({
      path: `/cache-${variant}`,
      summary: burstVariants[variant].summary,
      example: 'key=k&concurrency=16&cost=40',
      params: burstParams,
      reply: burstReply,
      handle(params, request, response) {
        const tell = progressLines(request, response);
        const onProgress = tell && ((progress: number) => tell({ progress }));
        return labs.burst(labName(params.lab, request), variant, params, clientOf(request, params), onProgress);
      },
    }),
  );

  return [
    ...bursts,
    route({
      path: '/cache/state',
      summary: "The lab's entries, with their ages and TTLs.",
      params: labParams,
      reply: stateReply,
      handle: async (params, request) => describeState(await labs.open(labName(params.lab, request))),
    }),
    route({
      path: '/diagnostics/summary',
      summary: "The lab's bursts so far, added up by variant.",
      params: labParams,
      reply: summaryReply,
      async handle(params, request) {
        const { name, meter, history } = await labs.open(labName(params.lab, request));
        return {
          ...IDENTITY,
          lab: name,
          origin_total_computations: meter.total,
          interpretation: history.interpretation(),
          variants: history.byVariant(),
        };
      },
    }),
    route({
      path: '/reset-lab',
      summary: "Empties the lab's cache and counters.",
      methods: ['GET', 'POST'],
      params: labParams,
      reply: z.object({ status: z.literal('reset'), lab: z.string(), message: z.string() }),
      async handle(params, request) {
        const lab = labName(params.lab, request);
        await labs.reset(lab);
        return { status: 'reset' as const, lab, message: 'The cache is empty, and the counters are back at 0.' };
      },
    }),
    route({
      path: '/health',
      summary: 'Whether the server is up, and whether its store is.',
      params: labParams,
      reply: z.object({ status: z.literal('ok'), ...identity.shape, store: storeHealth }),
      // The server still answers without its store, so that does not make it unhealthy.
      handle: async () => ({ status: 'ok' as const, ...IDENTITY, store: await labs.storage.health() }),
    }),
  ];
}
