import { formatDuration } from '../../../../shared/stats/duration.ts';
import type { Environment } from '../environment.ts';
import { type Network, USUAL_DELAY_MS } from '../network.ts';
import type { VirtualTime } from '../virtual-time.ts';
import type { CommandExecutor } from './command-executor.ts';
import { commands, nameOf } from './commands/index.ts';
import { describeCommand, describeExecution, describeReply } from './describe.ts';
import { CommandReader, encode, itemsOf, Push, type Reply, type Words } from './resp.ts';
import { Session } from './session.ts';
import { VirtualSocket } from './virtual-socket.ts';

/** Where connections lead just now. There is no environment while a module is being imported. */
export interface Destination {
  readonly server: CommandExecutor;
  readonly environment: Environment | undefined;
  /** Called for each connection that is used. */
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

  send(ms: number, arrive: () => void): void {
    const { time } = this;
    this.#busyUntil = Math.max(this.isEmpty ? 0 : this.#busyUntil, time.now() + ms);
    this.#underWay.push(time.callers.bind(arrive));
    time.after(this.#busyUntil - time.now(), () => this.#underWay.shift()?.());
  }
}

const holdsText = (reply: Reply): boolean => typeof reply === 'string' || (itemsOf(reply)?.some(holdsText) ?? false);

/** One client's connection to the simulated Redis, with the delays and the trouble of the trial under way. */
export class Connection {
  readonly socket = new VirtualSocket((bytes) => this.#receive(bytes));
  readonly session = new Session((reply) => this.#push(reply));
  /** The copy of the module that opened it. */
  readonly opener: unknown;
  /** The same, unless the copies share a client, and that one is not running. */
  owner: unknown;
  hasCarriedCommands = false;
  hasLostBytes = false;
  readonly #reader = new CommandReader();
  readonly #toRedis: Pipe;
  readonly #toClient: Pipe;

  constructor(
    private readonly time: VirtualTime,
    private readonly destination: Destination,
  ) {
    this.opener = this.owner = time.callers.copy;
    [this.#toRedis, this.#toClient] = [new Pipe(time), new Pipe(time)];
    time.callers.loseTrack();
    this.#toClient.send(0, () => {
      if (this.#health === 'down') {
        this.hasLostBytes = true;
        this.#tell(() => 'tries to connect, and is refused');
        this.socket.refuse();
      } else if (!this.socket.destroyed) this.socket.accept();
    });
  }

  get isBusy(): boolean {
    return !this.#toRedis.isEmpty || !this.#toClient.isEmpty;
  }

  /** Redis closes it, as it does when it stops. */
  cut(): void {
    this.hasLostBytes = true;
    this.#toClient.send(0, () => {
      this.time.callers.begin(this.owner);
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
    this.hasLostBytes ||= isLost;
    return isLost;
  }

  #receive(bytes: string): void {
    const { callers } = this.time;
    if (!this.#instance) this.owner = callers.copy;
    // A library with a scheduler of its own, such as Bluebird, may run one instance's code in another's turn.
    callers.copy = this.owner;
    this.destination.join(this);
    const batch = this.#reader.read(bytes);
    // A client writes the commands of several callers together.
    if (batch.length > 1) callers.loseTrack();
    for (const words of batch) {
      const kind = commands.get(nameOf(words))?.kind;
      // A handshake or a ping takes no time, and is left out of the timeline.
      const network = kind !== 'session' && this.#instance ? this.destination.environment?.network : undefined;
      this.hasCarriedCommands ||= network !== undefined;
      const lateMs = network?.arrivalMs(kind !== 'read') ?? 0;
      if (lateMs > 0)
        this.#tell(
          (plain) => `sends ${describeCommand(words, plain)}, which takes ${formatDuration(lateMs)} to arrive`,
        );
      const execute = () => this.#execute(words, network, lateMs > 0 ? 'reaches Redis late with' : 'sends');
      if (lateMs === 0 && this.#toRedis.isEmpty) execute();
      else this.#toRedis.send(lateMs, execute);
    }
  }

  #execute(words: Words, network: Network | undefined, verb: string): void {
    if (this.#losesBytes()) {
      if (network) this.#tell((plain) => `sends ${describeCommand(words, plain)}, and Redis does not answer`);
      return;
    }
    const { server } = this.destination;
    server.isReadOnly = this.#health === 'read-only';
    const execution = server.execute(this.session, words);
    const { reply } = execution;
    const ms = network?.nextAnswerMs() ?? 0;
    if (reply !== undefined) {
      const bytes = encode(reply, this.session.protocol);
      this.#toClient.send(ms, () => this.#deliver(bytes, network !== undefined && holdsText(reply)));
    }
    const delay = ms > USUAL_DELAY_MS ? `, but the answer takes ${formatDuration(ms)}` : '';
    if (network) this.#tell((plain) => `${verb} ${describeExecution(words, execution, plain)}${delay}`);
  }

  #push(reply: Reply): void {
    const { callers } = this.time;
    const isMessage = reply instanceof Push && String(reply.items[0]).endsWith('message');
    const ms = (isMessage && this.destination.environment?.network.nextAnswerMs()) || 0;
    const bytes = encode(reply, this.session.protocol);
    this.#toClient.send(ms, () => {
      callers.begin(this.owner);
      if (isMessage) this.#tell((plain) => `receives ${describeReply(reply.items.slice(-2), plain)}`);
      this.#deliver(bytes, isMessage);
    });
  }

  #deliver(bytes: string, holdsValue: boolean): void {
    if (this.#losesBytes() || this.socket.destroyed) return;
    if (holdsValue && this.#instance) this.destination.environment?.network.readers.add(this.#instance.name);
    this.socket.deliver(bytes);
  }

  #tell(verb: (plain: (text: string) => string) => string): void {
    const [instance, log] = [this.#instance, this.destination.environment?.log];
    if (instance && !instance.isDead) log?.action(instance.name, () => verb((text) => log.withoutKeyPrefix(text)));
  }
}
