import type { Keyspace } from '../keyspace.ts';
import { type Command, type Context, wrongArity } from './commands/command.ts';
import { commands, nameOf } from './commands/index.ts';
import { refuse } from './commands/transactions.ts';
import { type Reply, RespError, Status, type Words } from './resp.ts';
import type { Session } from './session.ts';

const QUEUED = new Status('QUEUED');

/** What one command did. */
export interface Execution {
  /** Undefined if it has sent several replies itself. */
  reply: Reply | undefined;
  /** The commands that its script ran. */
  calls: Words[];
}

function attempt<T>(run: () => T): T | RespError {
  try {
    return run();
  } catch (error) {
    if (error instanceof RespError) return error;
    throw error;
  }
}

/** A Redis with no sockets and no delays: it runs one command at a time, on the keys that it is given. */
export class CommandExecutor {
  readonly sessions = new Set<Session>();
  /** As a primary is after a failover. */
  isReadOnly = false;
  #database: string | undefined;

  constructor(
    readonly keyspace: Keyspace,
    private readonly scripts: Map<string, string>,
    private readonly unsupported: Context['unsupported'],
  ) {
    keyspace.listeners.add((key) => {
      for (const session of this.sessions) if (session.watched.has(key)) session.hasWatchedKeyChanged = true;
    });
  }

  execute(session: Session, words: Words): Execution {
    const { keyspace, sessions, scripts, unsupported } = this;
    const calls: Words[] = [];
    const run = (command: Command, [, ...args]: Words) => attempt(() => command.run(context, ...args));
    const call: Context['call'] = (inner, from) => {
      if (from === 'script') calls.push(inner);
      const command = this.#admit(session, inner);
      if (command instanceof RespError) return command;
      if (from === 'script' && !['read', 'write', 'session'].includes(command.kind))
        return new RespError('ERR This Redis command is not allowed from script');
      return run(command, inner) ?? null;
    };
    const context: Context = { keyspace, session, sessions, scripts, call, unsupported };

    const { transaction } = session;
    const command = this.#admit(session, words);
    if (command instanceof RespError) return { reply: refuse(session, words, command), calls };
    if (!transaction || command.kind === 'transaction') return { reply: run(command, words), calls };
    if (command.kind === 'subscription') unsupported('subscriptions inside MULTI');
    transaction.commands.push(words);
    return { reply: QUEUED, calls };
  }

  /** The command, or why it is refused before it runs. */
  #admit(session: Session, words: Words): Command | RespError {
    const command = commands.get(nameOf(words)) ?? this.unsupported(`the command ${nameOf(words)}`);
    const name = nameOf(words).toLowerCase().replace(' ', '|');
    const { kind, arity } = command;
    if (arity > 0 ? words.length !== arity : words.length < -arity) return wrongArity(name);
    if (kind === 'write' && this.isReadOnly)
      return new RespError("READONLY You can't write against a read only replica.");
    // Channels are the same in every database.
    if ((kind === 'read' || kind === 'write') && name !== 'publish') {
      this.#database ??= session.database;
      if (session.database !== this.#database) this.unsupported('a second database');
    }
    if (session.isOnlyListening && kind !== 'subscription' && name !== 'ping' && name !== 'quit')
      return new RespError(
        `ERR Can't execute '${name}': only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING / QUIT / RESET are allowed in this context`,
      );
    return command;
  }
}
