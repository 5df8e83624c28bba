import { OverloadedError } from '../../../shared/library/resilience/shedding.ts';
import { InputError } from '../../../shared/params/input-error.ts';
import { times } from '../../../shared/stats/numbers.ts';
import type { LabEnvironment } from '../lab.ts';
import type { Client } from '../quotas.ts';
import { ChangeFeed } from './change-feed.ts';
import { HerdRound } from './herd.ts';
import { RoomError } from './room-error.ts';
import type { RoomState, TapReply } from './schemas.ts';
import type { WorkshopStep } from './steps/step.ts';
import { type Slide, slides } from './workshop.ts';

export const MOST_MEMBERS = 200;
const AWAY_AFTER_MS = 60_000;

interface Member {
  seenAt: number;
  votes: Map<WorkshopStep, number>;
  /** Levels of the exercise, once it has been begun. */
  passed?: number;
}

/** One workshop: the slide that it is on, and what its members have done. */
export class Room {
  /** Phones wait for the slide to change, and only the projector for everything, so that a tap wakes one and not all. */
  readonly changes: Record<'slide' | 'all', ChangeFeed>;
  /** When someone last did more than watch. */
  activeAt: number;
  readonly #members = new Map<string, Member>();
  readonly #herds = new Map<WorkshopStep, HerdRound>();
  #slide = 0;

  constructor(
    readonly code: string,
    private readonly environment: LabEnvironment,
  ) {
    this.changes = { slide: new ChangeFeed(environment.clock), all: new ChangeFeed(environment.clock) };
    this.activeAt = environment.clock.now();
  }

  /** Naming the slide, and not "the next", makes a double click harmless. */
  show(slide: number): void {
    if (slide !== this.#slide) this.#enter(slide);
  }

  /** A new countdown for this step. Nothing else replaces a round. */
  repeat(): void {
    const { step } = this.#current;
    if (step.activity.kind !== 'herd') throw new RoomError('not now', 'This step has no round to repeat.');
    this.#herds.delete(step);
    this.#enter(slides.findIndex((slide) => slide.step === step && slide.phase === 'run'));
  }

  /** The members stay, with nothing done. */
  reset(): void {
    this.#slide = 0;
    this.#herds.clear();
    for (const [id, { seenAt }] of this.#members) this.#members.set(id, { seenAt, votes: new Map() });
    this.#changed('slide');
  }

  /** The slide is named so that a vote which was held up cannot land on the next question. */
  vote(member: string, slide: number, option: number): void {
    const { step, phase } = this.#current;
    if (slide !== this.#slide || phase !== 'predict')
      throw new RoomError('not now', 'Voting on that question has closed.');
    const options = step.prediction?.options.length ?? 0;
    if (option >= options) throw new InputError('option', `accepts a whole number from 0 to ${options - 1} here.`);
    this.welcome(member).votes.set(step, option);
    this.#changed();
  }

  tap(member: string | undefined, client: Client): Promise<TapReply> {
    const { step, phase } = this.#current;
    const herd = phase === 'run' ? this.#herds.get(step) : undefined;
    if (!herd)
      throw new RoomError('not now', 'No round is running. Send this again during the countdown, or just after it.');
    if (member !== undefined) this.welcome(member);
    this.activeAt = this.environment.clock.now();
    return herd.tap(member, client);
  }

  /** Keeps the highest level passed, since the code often breaks again while its owner works on the next level. */
  reach(id: string, passed: number): void {
    const member = this.welcome(id);
    member.passed = Math.max(passed, member.passed ?? 0);
    this.#changed();
  }

  welcome(id: string): Member {
    const known = this.#members.get(id);
    const hasArrived = !known || !this.#isHere(known);
    if (!known && this.#members.size >= MOST_MEMBERS) {
      const [gone] = [...this.#members].find(([, member]) => !this.#isHere(member)) ?? [];
      if (gone === undefined)
        throw new OverloadedError(`This room is full. Its limit is ${MOST_MEMBERS} people.`, 10_000);
      this.#members.delete(gone);
    }
    const member = known ?? { seenAt: 0, votes: new Map() };
    member.seenAt = this.environment.clock.now();
    this.#members.set(id, member);
    if (hasArrived) this.changes.all.announce();
    return member;
  }

  state(watch: keyof Room['changes'], member?: string): RoomState {
    const { step, phase } = this.#current;
    const members = [...this.#members.values()];
    const count = (holds: (member: Member) => boolean) => members.filter(holds).length;
    const options = phase === 'predict' ? undefined : step.prediction?.options;
    return {
      room: this.code,
      version: this.changes[watch].version,
      slide: this.#slide,
      step: step.id,
      phase,
      people: count((one) => this.#isHere(one)),
      voters: count(({ votes }) => votes.has(step)),
      votes: options?.map((_, option) => count(({ votes }) => votes.get(step) === option)),
      own_vote: member === undefined ? undefined : this.#members.get(member)?.votes.get(step),
      levels: times(Math.max(0, ...members.map(({ passed = 0 }) => passed)) + 1, (level) =>
        count(({ passed = -1 }) => passed >= level),
      ),
      has_round: this.#herds.has(step),
      herd: phase === 'run' || phase === 'reveal' ? this.#herds.get(step)?.state(watch === 'all', member) : undefined,
    };
  }

  get #current(): Slide {
    return slides[this.#slide] as Slide;
  }

  #enter(slide: number): void {
    const left = this.#herds.get(this.#current.step);
    left?.close();
    // A countdown that was left by mistake starts again.
    if (left?.isEmpty) this.#herds.delete(this.#current.step);
    this.#slide = slide;
    const { step, phase } = this.#current;
    if (step.activity.kind === 'herd' && phase === 'run' && !this.#herds.has(step)) {
      const onChange = () => this.changes.all.announce();
      this.#herds.set(
        step,
        new HerdRound(step.activity.variant, this.changes.slide.version, this.environment, onChange),
      );
    }
    this.#changed('slide');
  }

  #isHere({ seenAt }: Member): boolean {
    return this.environment.clock.now() - seenAt < AWAY_AFTER_MS;
  }

  #changed(what: keyof Room['changes'] = 'all'): void {
    this.activeAt = this.environment.clock.now();
    this.changes.all.announce();
    if (what === 'slide') this.changes.slide.announce();
  }
}
