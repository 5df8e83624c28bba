import { type Command, Option } from 'commander';
import type { z } from 'zod';
import { describeFields, type FieldInfo } from '../../shared/params/fields.ts';
import type { RawParams } from '../../shared/params/parse.ts';
import { flagOf } from '../tools/command-line.ts';

const PLACEHOLDERS: Record<FieldInfo['kind'], string> = {
  integer: '<n>',
  number: '<x>',
  duration: '<time>',
  choice: '<name>',
  switch: '[true]',
  text: '<text>',
  limit: '<n>',
};

/**
 * Gives the command a flag for each field of the schema. The function that it returns reads them back as text, for
 * `parseParams` to judge just as it judges a query string.
 */
export function addFlags(command: Command, schema: z.ZodObject): () => RawParams {
  const given: Record<string, string | string[]> = {};
  for (const [name, info] of Object.entries(describeFields(schema))) {
    const accepts = info.kind === 'switch' ? '' : ` Accepts ${info.accepts}.`;
    const initial = info.default === undefined || info.kind === 'switch' ? '' : ` Default: ${info.default}.`;
    // The name as it stands in a report or a URL works too.
    for (const flag of new Set([flagOf(name), `--${name}`])) {
      const option = new Option(`${flag} ${PLACEHOLDERS[info.kind]}`, info.description + accepts + initial);
      command.addOption(option.hideHelp(flag !== flagOf(name)));
      command.on(`option:${option.name()}`, (value: string | null) => {
        const text = value ?? 'true';
        given[name] = name in given ? [given[name] as string, text] : text;
      });
    }
  }
  return () => given;
}

/** Kept out of the schemas, whose errors repeat what was typed: a URL may hold a password. */
export function redisOption(description: string): Option {
  return new Option('--redis <url>', description).env('REDIS_URL');
}

export function setOption(description = 'Change one key of the file, as in app.replicas=20.'): Option {
  return new Option('--set <key=value>', `${description} May be repeated.`).argParser((set, sets: string[] = []) => [
    ...sets,
    set,
  ]);
}
