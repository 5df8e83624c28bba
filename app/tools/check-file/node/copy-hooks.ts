import type { InitializeHook, ResolveHook } from 'node:module';
import { fileURLToPath } from 'node:url';
import { ownFilesOf } from './own-files.ts';

let isOwn: (file: string) => boolean;

export const initialize: InitializeHook<string> = (path) => {
  isOwn = ownFilesOf(path);
};

/** Node treats a URL with another query as another module. So each copy passes its query on to the user's files that it imports. */
export const resolve: ResolveHook = async (specifier, context, next) => {
  const resolved = await next(specifier, context);
  const copy = context.parentURL && new URL(context.parentURL).searchParams.get('copy');
  const url = new URL(resolved.url);
  if (!copy || url.protocol !== 'file:' || !isOwn(fileURLToPath(url))) return resolved;
  url.searchParams.set('copy', copy);
  return { ...resolved, url: url.href };
};
