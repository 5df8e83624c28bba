import { z } from 'zod';
import { identity, labParams } from '../lab/schemas.ts';
import { IDENTITY } from './lab-routes.ts';
import { openApiDocument } from './openapi.ts';
import { methodsOf, PREFIX, type Route, route } from './route.ts';

const listedRoute = z.object({ path: z.string(), method: z.string(), summary: z.string(), example: z.string() });

/** Adds the two routes that describe all the others. */
export function withIndex(routes: readonly Route[]): Route[] {
  let document: Record<string, unknown> | undefined;
  const all: Route[] = [
    ...routes,
    route({
      path: '/',
      summary: 'The routes, each with an example.',
      params: labParams,
      reply: z.object({ ...identity.shape, routes: z.array(listedRoute) }),
      handle: () => ({
        ...IDENTITY,
        routes: all.map((listed) => ({
          path: PREFIX + listed.path,
          method: methodsOf(listed).join(' or '),
          summary: listed.summary,
          example: PREFIX + listed.path + (listed.example ? `?${listed.example}` : ''),
        })),
      }),
    }),
    route({
      path: '/openapi.json',
      summary: 'The OpenAPI 3.1 document.',
      params: labParams,
      reply: z.record(z.string(), z.unknown()),
      handle: () => (document ??= openApiDocument(all)),
    }),
  ];
  return all;
}
