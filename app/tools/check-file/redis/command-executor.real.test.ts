import { once } from 'node:events';
import { connect } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { below, seededRandom } from '../../../../shared/library/time/random.ts';
import { times } from '../../../../shared/stats/numbers.ts';
import { testPair, testRedis } from '../../../../test/redis.ts';
import { commandGenerator, SCRIPTS } from '../../../../test/redis-commands.ts';
import { Keyspace } from '../keyspace.ts';
import { CommandExecutor } from './command-executor.ts';
import { commands, nameOf } from './commands/index.ts';
import { CommandReader, encode } from './resp.ts';
import { Session } from './session.ts';

// Both sides are given the same bytes, and what comes back is compared as bytes. These are the only allowances.
const ALLOWANCES = [
  // Where in a script an error arose, and Lua's own words for it.
  [/ script: \w{40}, on @user_script:\d+\./g, ''],
  [/-ERR (user_script|Error compiling|Script attempted|cjson|Wrong number of args).*/g, '-ERR in Lua'],
  [/-ERR wrong number of arguments.*/g, '-ERR in Lua', /^EVAL|^EXEC/],
];
const UNORDERED = /^(KEYS|SCAN|SMEMBERS|P?UNSUBSCRIBE)$/;

function comparable(bytes, [name]) {
  const text = ALLOWANCES.reduce(
    (all, [what, other, only = /./]) => (only.test(name) ? all.replace(what, other) : all),
    bytes,
  );
  return UNORDERED.test(name) ? text.split('\r\n').sort().join(' ') : text;
}

/** A connection to a real Redis. */
async function realConnection(port) {
  const socket = connect(port, '127.0.0.1').setNoDelay().setEncoding('latin1');
  onTestFinished(() => socket.destroy());
  let [received, asked] = ['', 0];
  socket.on('data', (bytes) => {
    received += bytes;
  });
  /** Sends the commands, and gives all that has come. An unknown command marks the end, even for a subscriber. */
  return async (...batch) => {
    const mark = `mark${++asked}`;
    socket.write([...batch, [mark]].map((words) => encode(words, 2)).join(''), 'latin1');
    const end = new RegExp(`-ERR unknown command '${mark}'.*\r\n$`);
    while (!end.test(received)) await once(socket, 'data');
    const replies = received.replace(end, '');
    received = '';
    return replies;
  };
}

function simulatedConnection(server) {
  let received = '';
  const session = new Session((reply) => {
    received += encode(reply, session.protocol);
  });
  server.sessions.add(session);
  const reader = new CommandReader();
  return (...batch) => {
    const bytes = batch.map((words) => encode(words, 2)).join('');
    // In pieces, as they may come from a socket.
    for (const words of (bytes.match(/.{1,7}/gs) ?? []).flatMap((piece) => reader.read(piece))) {
      const { reply } = server.execute(session, words);
      if (reply !== undefined) session.send(reply);
    }
    const replies = received;
    received = '';
    return replies;
  };
}

/** Connections to both servers. `now` stands still, so a test must not depend on the milliseconds that pass. */
async function both(port, protocols, isReadOnly = false) {
  const clock = { now: Date.now() };
  const unsupported = (what) => expect.unreachable(`The simulation does not have ${what}`);
  const server = Object.assign(new CommandExecutor(new Keyspace(() => clock.now), new Map(), unsupported), {
    isReadOnly,
  });
  const pairs = [];
  for (const protocol of protocols) {
    const pair = [await realConnection(port), simulatedConnection(server)];
    for (const send of pair) await send(['HELLO', String(protocol)]);
    pairs.push(pair);
  }
  const history = [];
  async function agree(connection, ...batch) {
    history.push(`${connection}: ${JSON.stringify(batch)}`);
    // The others are then read too, for the messages that they were sent.
    for (const index of new Set([connection, ...pairs.keys()])) {
      const sent = index === connection ? batch : [];
      const [real, simulated] = [await pairs[index][0](...sent), pairs[index][1](...sent)];
      const name = sent.at(-1) ?? ['none'];
      expect(comparable(simulated, name), history.slice(-8).join('\n')).toBe(comparable(real, name));
    }
  }
  return { agree, clock };
}

async function agreeOnSequence({ agree }, seed, length, used = new Set()) {
  const random = seededRandom(seed, 'commands');
  const next = commandGenerator(random);
  for (const batch of times(length, next)) {
    for (const words of batch) used.add(nameOf(words));
    await agree(below(random, 3), ...batch);
  }
}

test('the same seeded commands give the same replies as a real Redis, on three connections and both protocols', async () => {
  const used = new Set();
  for (const seed of [1, 2, 3, 4, 5, 6]) {
    const { port } = await testRedis();
    await agreeOnSequence(await both(port, seed % 2 ? [2, 2, 3] : [3, 3, 2]), seed, 3000, used);
  }
  // The first two are newer than the Redis of the tests, two tell the time, and clients send the rest as they connect.
  const untried = [...commands.keys()].filter((name) => !used.has(name));
  expect([...new Set(untried.map((name) => name.split(' ')[0]))].sort().join(' ')).toBe(
    'AUTH CLIENT CLUSTER DELEX DELIFEQ HELLO INFO PTTL QUIT READONLY SELECT TIME',
  );
});

test('a replica refuses the same commands', async () => {
  const { replica } = await testPair();
  await agreeOnSequence(await both(replica.port, [2, 3, 2], true), 7, 1500);
});

test('every script gives the same reply, also where Lua 5.1 and 5.3 differ', async () => {
  const { agree } = await both((await testRedis()).port, [2, 3]);
  for (const source of SCRIPTS) {
    for (const connection of [0, 1])
      await agree(connection, ['EVAL', source, '1', 'a', '1893456000', '{"n":[1,null]}']);
  }
});

test('keys expire alike, and a watched key that expires fails the transaction', async () => {
  const { agree, clock } = await both((await testRedis()).port, [2]);
  await agree(
    0,
    ['SET', 'a', '1', 'PX', '1500'],
    ['HSET', 'h', 'f', '1'],
    ['PEXPIRE', 'h', '1500'],
    ['SET', 'b', '1', 'EX', '900'],
    ['WATCH', 'a'],
    ['EXISTS', 'a', 'h', 'b'],
  );
  await delay(1600);
  clock.now += 1600;
  await agree(
    0,
    ['MULTI'],
    ['SET', 'a', '2'],
    ['EXEC'],
    ['EXISTS', 'a', 'h', 'b'],
    ['PTTL', 'a'],
    ['SET', 'a', '3', 'NX'],
    ['PTTL', 'a'],
  );
  await agree(0, [
    'EVAL',
    "local t = redis.call('TIME'); return {#t[1], math.ceil(redis.call('PTTL', 'b') / 100000)}",
    '0',
  ]);
});
