import type { Duplex } from 'node:stream';
import type { Environment, RedisClientName, RedisHost } from '../environment.ts';
import { Keyspace } from '../keyspace.ts';
import type { VirtualTime } from '../virtual-time.ts';
import { CommandExecutor } from './command-executor.ts';
import { Connection, type Destination } from './connection.ts';

/** The Redis that every client of a module reaches, whatever address it was given. */
export class SimulatedRedis implements RedisHost, Destination {
  client: RedisClientName | undefined;
  environment: Environment | undefined;
  server: CommandExecutor;
  /** A client loads a script once, so these outlive the trials. */
  readonly #scripts = new Map<string, string>();
  /** What modules reach while they are imported. Each trial begins with its keys. */
  readonly #atImport: CommandExecutor;
  /** Any other connection was most likely opened for one trial, and takes part in a later one only if it is used there. */
  readonly #openedAtImport = new WeakMap<object, Connection[]>();
  readonly #inUse = new Set<Connection>();

  constructor(
    private readonly time: VirtualTime,
    private readonly unsupported: (what: string) => never,
  ) {
    this.#atImport = new CommandExecutor(new Keyspace(() => time.now()), this.#scripts, unsupported);
    this.server = this.#atImport;
  }

  get isBusy(): boolean {
    return [...this.#inUse].some((connection) => connection.isBusy);
  }

  isClientShared(copies: object[]): boolean {
    const openers = [...this.#inUse].flatMap(({ opener, hasCarriedCommands }) => (hasCarriedCommands ? [opener] : []));
    return openers.length > 0 && !copies.every((copy) => openers.includes(copy));
  }

  connect(client: RedisClientName): Duplex {
    this.client ??= client;
    const connection = new Connection(this.time, this);
    const owner = Object(connection.opener);
    if (this.environment) this.join(connection);
    else this.#openedAtImport.set(owner, [...(this.#openedAtImport.get(owner) ?? []), connection]);
    connection.socket.on('close', () => this.server.sessions.delete(connection.session));
    return connection.socket;
  }

  join(connection: Connection): void {
    if (!this.environment?.instanceOf(connection.owner) || connection.socket.destroyed) return;
    // One that an earlier trial opened was not known when Redis went down.
    const wasMissed = !this.#inUse.has(connection) && !connection.socket.connecting;
    if (wasMissed && this.environment.network.health === 'down') connection.cut();
    this.#inUse.add(connection);
    this.server.sessions.add(connection.session);
  }

  attach(environment: Environment): void {
    const { keyspace, network } = environment;
    for (const [key, { value, expiresAt }] of this.#atImport.keyspace.entries()) keyspace.set(key, value, expiresAt);
    this.environment = environment;
    this.server = new CommandExecutor(keyspace, this.#scripts, this.unsupported);
    network.onDown = () => {
      for (const connection of this.#inUse) connection.cut();
    };
  }

  start(copy: object): void {
    for (const connection of this.#openedAtImport.get(copy) ?? []) this.join(connection);
  }

  detach(): boolean {
    const isFit = !this.isBusy && ![...this.#inUse].some(({ hasLostBytes }) => hasLostBytes);
    this.#inUse.clear();
    this.environment = undefined;
    this.server = this.#atImport;
    return isFit;
  }
}
