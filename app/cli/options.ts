import { type Command, Option } from 'commander';
import type { z } from 'zod';
import { describeFields, type FieldInfo } from '../../shared/params/fields.ts';
import type { RawParams } from '../../shared/params/parse.ts';
import { flagOf } from '../tools/io/command-line.ts';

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
 * Adds a flag for each field of the schema. It returns a function that reads the flags as text, so that `parseParams`
 * validates them exactly as it does a query string.
 */
export function addFlags(command: Command, schema: z.ZodObject): () => RawParams {
  const given: Record<string, string | string[]> = {};
  for (const [name, info] of Object.entries(describeFields(schema))) {
    const accepts = info.kind === 'switch' ? '' : ` It accepts ${info.accepts}.`;
    const initial = info.default === undefined || info.kind === 'switch' ? '' : ` The default is ${info.default}.`;
    // The spelling with underscores, as in a report or a URL, works too.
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

export function setOption(description = 'Override one key of the file, as in app.replicas=20.'): Option {
  return new Option('--set <key=value>', `${description} You may repeat this flag.`).argParser(
    (set, sets: string[] = []) => [...sets, set],
  );
}
