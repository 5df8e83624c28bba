import type { Environment } from '../environment.ts';
import { USUAL_DELAY_MS } from '../network.ts';
import type { VirtualTime } from '../virtual-time.ts';
import { commands, nameOf } from './commands/index.ts';
import { describeCommand, describeExecution, describeReply } from './describe.ts';
import { CommandReader, encode, itemsOf, Push, type Reply, type Words } from './resp.ts';
import type { RedisServer } from './server.ts';
import { Session } from './session.ts';
import { VirtualSocket } from './virtual-socket.ts';

/** Where connections lead just now. There is no environment while a module is being imported. */
export interface Destination {
  readonly server: RedisServer;
  readonly environment: Environment | undefined;
  /** Told of each connection that is used. */
  join(connection: Connection): void;
}

/** One direction of a connection. As over TCP, what is late holds up all that was sent after it. */
class Pipe {
  readonly #underWay: (() => void)[] = [];
  #busyUntil = 0;

  constructor(private readonly time: VirtualTime) {}

  get isEmpty(): boolean {
    return this.#underWay.length === 0;
  }

  /** Answers how long it will really take. */
  send(ms: number, arrive: () => void): number {
    const { time } = this;
    this.#busyUntil = Math.max(this.isEmpty ? 0 : this.#busyUntil, time.now() + ms);
    this.#underWay.push(time.causes.carriedTo(arrive));
    time.after(this.#busyUntil - time.now(), () => this.#underWay.shift()?.());
    return this.#busyUntil - time.now();
  }
}

const holdsText = (reply: Reply): boolean => typeof reply === 'string' || (itemsOf(reply)?.some(holdsText) ?? false);

/** One client's connection to the simulated Redis, with the delays and the trouble of the trial under way. */
export class Connection {
  readonly socket = new VirtualSocket((bytes) => this.#receive(bytes));
  readonly session = new Session((reply) => this.#push(reply));
  /** The copy of the module that opened it, or that has taken it over from one that is no longer run. */
  owner: unknown;
  readonly #reader = new CommandReader();
  readonly #toRedis: Pipe;
  readonly #toClient: Pipe;
  #hasLostBytes = false;

  constructor(
    private readonly time: VirtualTime,
    private readonly destination: Destination,
  ) {
    this.owner = time.causes.copy;
    [this.#toRedis, this.#toClient] = [new Pipe(time), new Pipe(time)];
    time.causes.loseTrack();
    this.#toClient.send(0, () => {
      if (this.#health === 'down') this.socket.refuse();
      else if (!this.socket.destroyed) this.socket.accept();
      this.#hasLostBytes ||= this.#health === 'down';
    });
  }

  /** Its client has had an answer to all that it sent, and awaits nothing. */
  get isAtRest(): boolean {
    return !this.#hasLostBytes && this.#toRedis.isEmpty && this.#toClient.isEmpty;
  }

  /** Redis closes it, as it does when it stops. */
  cut(): void {
    this.#hasLostBytes = true;
    this.#toClient.send(0, () => {
      this.time.causes.begin(this.owner);
      this.socket.push(null);
    });
  }

  get #instance() {
    return this.destination.environment?.instanceOf(this.owner);
  }

  get #health() {
    return this.destination.environment?.network.health ?? 'up';
  }

  /** Notes the loss, if it is one. */
  #losesBytes(): boolean {
    const isLost = this.#instance?.isDead || this.#health === 'down' || this.#health === 'silent';
    this.#hasLostBytes ||= isLost;
    return isLost;
  }

  #receive(bytes: string): void {
    if (!this.#instance) this.owner = this.time.causes.copy;
    this.destination.join(this);
    const batch = this.#reader.read(bytes);
    // A client writes the commands of several callers together.
    if (batch.length > 1) this.time.causes.loseTrack();
    for (const words of batch) {
      const kind = commands.get(nameOf(words))?.kind;
      const isTold = kind !== 'session' && this.#instance !== undefined;
      const lateMs = (isTold && this.destination.environment?.network.arrivalMs(kind !== 'read')) || 0;
      if (lateMs > 0)
        this.#tell((plain) => `sends ${describeCommand(words, plain)}, which takes ${lateMs} ms to arrive`);
      const execute = () => this.#execute(words, isTold, lateMs > 0 ? 'is heard at last:' : 'sends');
      if (lateMs === 0 && this.#toRedis.isEmpty) execute();
      else this.#toRedis.send(lateMs, execute);
    }
  }

  #execute(words: Words, isTold: boolean, verb: string): void {
    const { server, environment } = this.destination;
    if (this.#losesBytes()) {
      if (isTold) this.#tell((plain) => `sends ${describeCommand(words, plain)}, and Redis does not answer`);
      return;
    }
    server.isReadOnly = this.#health === 'read-only';
    const execution = server.execute(this.session, words);
    const { reply } = execution;
    const ownMs = (isTold && environment?.network.nextAnswerMs()) || 0;
    if (reply !== undefined) this.#answer(reply, ownMs, isTold);
    const delay = ownMs > USUAL_DELAY_MS ? `, but the answer takes ${ownMs} ms` : '';
    if (isTold) this.#tell((plain) => `${verb} ${describeExecution(words, execution, plain)}${delay}`);
  }

  #push(reply: Reply): void {
    const { causes } = this.time;
    const isMessage = reply instanceof Push && String(reply.items[0]).endsWith('message');
    const ms = (isMessage && this.destination.environment?.network.nextAnswerMs()) || 0;
    const bytes = encode(reply, this.session.protocol);
    this.#toClient.send(ms, () => {
      causes.begin(this.owner);
      if (isMessage) this.#tell((plain) => `receives ${describeReply(reply.items.slice(-2), plain)}`);
      this.#deliver(bytes, isMessage);
    });
  }

  #answer(reply: Reply, ms: number, isTold: boolean): void {
    const bytes = encode(reply, this.session.protocol);
    this.#toClient.send(ms, () => this.#deliver(bytes, isTold && holdsText(reply)));
  }

  #deliver(bytes: string, holdsValue: boolean): void {
    if (this.#losesBytes() || this.socket.destroyed) return;
    if (holdsValue && this.#instance) this.destination.environment?.network.readers.add(this.#instance.name);
    this.socket.deliver(bytes);
  }

  #tell(verb: (plain: (text: string) => string) => string): void {
    const [instance, story] = [this.#instance, this.destination.environment?.story];
    if (instance && !instance.isDead) story?.deed(instance.name, () => verb((text) => story.plain(text)));
  }
}
