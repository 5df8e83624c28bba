import { MemoryStore } from '../../../shared/library/stores/memory-store.ts';
import { sleepUntil } from '../../../shared/library/time/clock.ts';
import { formatDuration } from '../../../shared/stats/duration.ts';
import { round } from '../../../shared/stats/numbers.ts';
import { runBurst } from '../burst.ts';
import type { BurstTally } from '../depth-meter.ts';
import { Lab, type LabEnvironment } from '../lab.ts';
import { type Client, Quotas } from '../quotas.ts';
import type { CallerDetail } from '../schemas.ts';
import type { BurstVariantName } from '../variants.ts';
import { RoomError } from './room-error.ts';
import type { HerdState, TapDetail, TapReply } from './schemas.ts';
import { HERD_ROUND } from './workshop.ts';

/** Limits on taps without a member id, so that a loop in one terminal neither floods the chart nor locks others out. */
const GUEST_TAPS = { client: 50, address: 100, server: 150 };
const TTL_MS = 3_600_000;

const NOTES: Record<CallerDetail['outcome'], string> = {
  computed: 'Your request missed the cache, and the origin computed the value for you',
  coalesced: "Your request missed the cache, and waited for someone else's result",
  hit: 'The value was cached by the time your request arrived',
  stale: 'You got the old value',
};

interface Tap {
  atMs: number;
  caller: CallerDetail;
  tally: BurstTally;
  hasEnded: boolean;
}

/** One countdown, and the taps after it: each a burst of one caller, at a lab that starts cold. */
export class HerdRound {
  readonly #lab: Lab;
  readonly #opensAt: number;
  readonly #taps: Tap[] = [];
  readonly #answers = new Map<string, Promise<TapReply>>();
  readonly #guests = new Quotas(GUEST_TAPS);
  #isClosed = false;

  constructor(
    private readonly variant: BurstVariantName,
    private readonly round: number,
    environment: LabEnvironment,
    private readonly onChange: () => void,
  ) {
    const { clock, settings } = environment;
    const own = { ...environment, settings: { ...settings, ttl: TTL_MS, pool: HERD_ROUND.pool } };
    this.#lab = new Lab('room', new MemoryStore({ clock }), own);
    this.#opensAt = clock.now() + HERD_ROUND.countdownMs;
  }

  /** A member's second tap, such as a retry on a bad network, gets the answer to the first. */
  tap(member: string | undefined, client: Client): Promise<TapReply> {
    const earlier = member === undefined ? undefined : this.#answers.get(member);
    if (earlier) return earlier;
    if (this.#isOver) throw new RoomError('not now', 'This round is over. The presenter can start another.');
    if (member === undefined) {
      const refusal = this.#guests.refusal(client, 'taps in a round');
      if (refusal) throw new RoomError('not now', refusal);
      this.#guests.take(client);
    }
    const answer = this.#send();
    if (member !== undefined) this.#answers.set(member, answer);
    return answer;
  }

  get isEmpty(): boolean {
    return this.#taps.length === 0;
  }

  /** Accepts no more taps. */
  close(): void {
    this.#isClosed = true;
  }

  state(withCallers: boolean, member: string | undefined): HerdState {
    const count = (outcome: CallerDetail['outcome']) =>
      this.#taps.filter(({ caller }) => caller.outcome === outcome).length;
    return {
      variant: this.variant,
      round: this.round,
      now_ms: round(this.#elapsedMs()),
      is_over: this.#isOver,
      taps: this.#taps.length,
      has_tapped: member === undefined ? undefined : this.#answers.has(member),
      origin_computations: this.#lab.meter.total,
      stampede_depth: Math.max(0, ...this.#taps.map(({ tally }) => tally.depth)),
      coalesced_waiters: count('coalesced'),
      cache_hits: count('hit'),
      callers: withCallers ? this.#taps.map(detailOf) : undefined,
    };
  }

  get #isOver(): boolean {
    return this.#isClosed || this.#elapsedMs() > HERD_ROUND.openMs;
  }

  #elapsedMs(): number {
    return this.#lab.environment.clock.now() - this.#opensAt;
  }

  async #send(): Promise<TapReply> {
    // A terminal cannot see the countdown, so whoever is early waits for its end.
    if (this.#elapsedMs() < 0) await sleepUntil(this.#lab.environment.clock, this.#opensAt);
    const atMs = this.#elapsedMs();
    const at = this.#taps.length;
    const onCaller = (caller: CallerDetail, tally: BurstTally) =>
      this.#taps.push({ atMs, caller, tally, hasEnded: false });
    const request = { key: 'report', concurrency: 1, cost: HERD_ROUND.costMs, detail: 'summary' } as const;
    const burst = runBurst(this.#lab, this.variant, request, { onCaller });
    const tap = this.#taps[at] as Tap;
    this.onChange();
    const waited_ms = Math.round((await burst).max_wait_ms);
    tap.hasEnded = true;
    this.onChange();
    const { outcome } = tap.caller;
    return { outcome, waited_ms, note: `${NOTES[outcome]}. You waited ${formatDuration(waited_ms)}.` };
  }
}

/** A burst counts time from its own start, and the room from the end of the countdown. */
function detailOf({ atMs, caller, hasEnded }: Tap): TapDetail {
  const since = (ms: number | undefined) => (ms === undefined ? undefined : round(atMs + ms));
  return {
    outcome: caller.outcome,
    arrived_ms: round(atMs),
    admitted_ms: since(caller.admitted_ms),
    started_ms: since(caller.started_ms),
    ended_ms: hasEnded ? since(caller.ended_ms) : undefined,
  };
}
