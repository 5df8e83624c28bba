import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sleep } from '../../../shared/library/time/clock.ts';
import { seededRandom } from '../../../shared/library/time/random.ts';
import { Catalogue } from '../../../shared/model/catalogue.ts';
import { times } from '../../../shared/stats/numbers.ts';
import { figures } from '../../../test/http.ts';
import { onVirtualClock } from '../../../test/virtual.ts';
import { labSettings } from '../settings.ts';
import { MOST_MEMBERS } from './room.ts';
import { ROOM_LIMITS, Rooms } from './rooms.ts';
import { HERD_ROUND, slides } from './workshop.ts';

const catalogue = new Catalogue(10);
const CLIENT = { address: 'here', name: '' };
const slideOf = (id, phase) => slides.findIndex((slide) => slide.step.id === id && slide.phase === phase);

function inRoom(story) {
  return onVirtualClock(async (clock) => {
    const random = seededRandom(1, 'rooms');
    const rooms = new Rooms({ settings: labSettings.parse({}), clock, random, catalogue, onError: expect.fail });
    const { room: code, token } = rooms.open(CLIENT);
    return story({ clock, rooms, code, token, room: rooms.find(code) });
  });
}

test('every member counts once, whenever and however often they tap', async () => {
  const taps = fc.array(fc.record({ member: fc.nat(40), at: fc.nat(9000) }), {
    minLength: 1,
    maxLength: 80,
    size: 'max',
  });
  const property = fc.asyncProperty(taps, fc.constantFrom('stampede', 'single-flight'), (planned, step) =>
    inRoom(async ({ room, clock }) => {
      room.show(slideOf(step, 'run'));
      await Promise.all(planned.map(({ member, at }) => sleep(clock, at).then(() => room.tap(`m${member}`))));
      const { herd } = room.state('all');
      expect(herd.taps).toBe(new Set(planned.map(({ member }) => member)).size);
      expect(herd.origin_computations + herd.coalesced_waiters + herd.cache_hits).toBe(herd.taps);
      const firstAt = Math.min(...herd.callers.map(({ arrived_ms }) => arrived_ms));
      const missed = herd.callers.filter(({ arrived_ms }) => arrived_ms < firstAt + HERD_ROUND.costMs).length;
      expect(firstAt).toBeGreaterThanOrEqual(0);
      expect(herd.origin_computations).toBe(step === 'stampede' ? missed : 1);
    }),
  );
  await fc.assert(property, { seed: 15, numRuns: 100 });
});

test('each countdown starts cold, and a loop in a terminal keeps neither members nor other terminals out', () =>
  inRoom(async ({ room }) => {
    expect(() => room.tap('ada')).toThrow('No round is running');
    for (const [step, counts] of [
      ['stampede', [52, 52, 0]],
      ['single-flight', [1, 1, 51]],
      ['stampede', [52, 52, 0]],
    ]) {
      room.show(slideOf(step, 'votes'));
      room.repeat();
      const taps = times(50, () => room.tap(undefined, CLIENT));
      expect(() => room.tap(undefined, CLIENT)).toThrow(/50 taps in a round.*lab=NAME/);
      await Promise.all([...taps, room.tap('ada'), room.tap(undefined, { ...CLIENT, name: 'bob' })]);
      expect(figures(room.state('slide').herd)).toEqual(counts);
    }
  }));

test('a finished round is kept, and takes no more taps, until the presenter repeats it', () =>
  inRoom(async ({ room }) => {
    for (const phase of ['run', 'reveal', 'run']) room.show(slideOf('stampede', phase));
    const answer = await room.tap('ada');
    for (const phase of ['reveal', 'run', 'votes', 'run']) room.show(slideOf('stampede', phase));
    expect(() => room.tap('bob')).toThrow('This round is over');
    expect(await room.tap('ada')).toBe(answer);
    expect(['ada', 'bob'].map((member) => room.state('slide', member).herd)).toMatchObject([
      { taps: 1, has_tapped: true, is_over: true },
      { has_tapped: false },
    ]);
    room.show(slideOf('stampede', 'reveal'));
    room.repeat();
    expect(room.state('slide', 'ada')).toMatchObject({
      phase: 'run',
      herd: { taps: 0, has_tapped: false, is_over: false },
    });
  }));

test('a round ends by itself, so that no late tap stretches its picture', () =>
  inRoom(async ({ room, clock }) => {
    room.show(slideOf('stampede', 'run'));
    await sleep(clock, HERD_ROUND.countdownMs + HERD_ROUND.openMs + 1);
    expect(() => room.tap('late')).toThrow('This round is over');
  }));

test('votes are hidden until the voting closes, can be changed until then, and go with a reset', () =>
  inRoom(async ({ room }) => {
    const slide = slideOf('stampede', 'predict');
    room.show(slide);
    for (const [member, option] of [
      ['ada', 0],
      ['ada', 2],
      ['bob', 2],
    ])
      room.vote(member, slide, option);
    expect(() => room.vote('ada', slide, 3)).toThrow('from 0 to 2');
    expect(room.state('all')).toMatchObject({ voters: 2, votes: undefined });
    room.show(slide + 1);
    expect(room.state('slide', 'ada')).toMatchObject({ votes: [0, 0, 2], own_vote: 2 });
    room.show(slideOf('single-flight', 'predict'));
    expect(() => room.vote('late', slide, 0)).toThrow('has closed');
    for (const [member, passed] of [
      ['ada', 3],
      ['ada', 0],
      ['bob', 1],
    ])
      room.reach(member, passed);
    expect(room.state('all').levels).toEqual([2, 2, 1, 1]);
    room.reset();
    room.show(slide);
    expect(room.state('all')).toMatchObject({ people: 2, voters: 0, levels: [0] });
  }));

test('a vote wakes the projector and no phone; a new slide wakes both', () =>
  inRoom(async ({ room, clock }) => {
    room.show(1);
    const wakes = ['all', 'slide'].map((kind) =>
      room.changes[kind].since(room.changes[kind].version).then(() => clock.now()),
    );
    await sleep(clock, 100);
    room.vote('ada', 1, 0);
    await sleep(clock, 100);
    room.show(2);
    expect(await Promise.all(wakes)).toEqual([100, 200]);
  }));

test('rooms are bounded in number and size, and end when idle although they are watched', () =>
  inRoom(async ({ rooms, room, code, token, clock }) => {
    expect(() => rooms.presentedBy(code, undefined)).toThrow('Only the browser');
    expect(rooms.presentedBy(code.toLowerCase(), token)).toBe(room);
    times(ROOM_LIMITS.rooms.client - 1, () => rooms.open(CLIENT));
    expect(() => rooms.open(CLIENT)).toThrow('One client may have at most 3 rooms');

    times(MOST_MEMBERS, (member) => room.welcome(`m${member}`));
    expect(() => room.welcome('late')).toThrow('full');
    await sleep(clock, ROOM_LIMITS.idleMs - 1);
    rooms.find(code).welcome('late');
    expect(room.state('all').people).toBe(1);
    await sleep(clock, 1);
    expect(() => rooms.find(code)).toThrow('whether the room has ended');
    expect(rooms.open(CLIENT).room).toHaveLength(4);
  }));
