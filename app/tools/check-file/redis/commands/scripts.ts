import { createHash } from 'node:crypto';
import { runScript } from '../lua/run-script.ts';
import { RespError } from '../resp.ts';
import { type Commands, type Context, command, integerOf } from './command.ts';

const sha1 = (text: string) => createHash('sha1').update(text, 'latin1').digest('hex');

function remember({ scripts }: Context, source: string): string {
  const sha = sha1(source);
  scripts.set(sha, source);
  return sha;
}

function recall({ scripts }: Context, sha: string): string {
  const source = scripts.get(sha.toLowerCase());
  if (source === undefined) throw new RespError('NOSCRIPT No matching script. Please use EVAL.');
  return source;
}

const evaluating = (sourceOf: typeof recall) =>
  command('script', -3, (context, script, count, ...args) => {
    const keys = Number(integerOf(count));
    if (keys > args.length) throw new RespError("ERR Number of keys can't be greater than number of args");
    if (keys < 0) throw new RespError("ERR Number of keys can't be negative");
    return runScript(sourceOf(context, script), args.slice(0, keys), args.slice(keys), {
      call: (words) => context.call(words, 'script'),
      unsupported: context.unsupported,
    });
  });

export const scripts: Commands = {
  EVAL: evaluating((context, source) => recall(context, remember(context, source))),
  EVALSHA: evaluating(recall),
  'SCRIPT LOAD': command('session', 3, (context, _load, source) => remember(context, source)),
  'SCRIPT EXISTS': command('session', -3, (context, _exists, ...shas) =>
    shas.map((sha) => Number(context.scripts.has(sha.toLowerCase()))),
  ),
};
