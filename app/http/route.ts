import type { Request, Response } from 'express';
import type { z } from 'zod';

/** One declaration that the router, the index and the OpenAPI document all read. */
export interface Route<Params extends z.ZodObject = z.ZodObject, Reply extends z.ZodType = z.ZodType> {
  /** Without the /13 prefix. */
  path: string;
  summary: string;
  /** A query string worth trying. */
  example?: string;
  methods?: readonly ('GET' | 'POST')[];
  /** The route takes text, which the handler finds in `request.body`. */
  body?: { description: string; maxBytes: number };
  params: Params;
  reply: Reply;
  handle(params: z.output<Params>, request: Request, response: Response): z.output<Reply> | Promise<z.output<Reply>>;
}

export const PREFIX = '/13';

/** Checks that the handler fits its own schemas. */
export function route<Params extends z.ZodObject, Reply extends z.ZodType>(declared: Route<Params, Reply>): Route {
  return declared as Route;
}

export function methodsOf(declared: Route): readonly string[] {
  return declared.methods ?? ['GET'];
}
