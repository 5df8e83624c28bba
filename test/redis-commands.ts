import { createHash } from 'node:crypto';
import { below } from '../shared/library/time/random.ts';
import { times } from '../shared/stats/numbers.ts';

/** Scripts of the kinds that caches and locks use, and ones that Lua 5.3 would get wrong. */
export const SCRIPTS = [
  "if redis.call('get', KEYS[1]) == ARGV[1] then return redis.call('del', KEYS[1]) end return 0",
  "return redis.call('set', KEYS[1], ARGV[1], 'NX', 'PX', 9000000)",
  "return redis.pcall('incr', KEYS[1])",
  "local reply = redis.pcall('hgetall', KEYS[1]); return type(reply) == 'table' and reply.err or reply",
  "local ok, why = pcall(redis.call, 'incr', KEYS[1]); return {ok and 1 or 0, why}",
  "for i, key in ipairs(KEYS) do redis.call('hset', key, 'n' .. i, i * 2) end return redis.call('hvals', KEYS[1])",
  "return redis.call('mget', unpack(KEYS))",
  "return {redis.call('exists', KEYS[1]) == 1, redis.call('type', KEYS[1]), redis.call('get', 'none'), 'after'}",
  "redis.call('publish', 'news', ARGV[1]) return true",
  "return redis.call('set', KEYS[1], 10 / 2)",
  "return redis.call('set', KEYS[1], true)",
  "return redis.call('get')",
  "return redis.call('multi')",
  'return {1, 2.9, -2.9, nil, 4}',
  "return redis.status_reply('FINE')",
  "return redis.error_reply('BUSY for now')",
  "return redis.error_reply('nope')",
  "return {err = 'MINE own words'}",
  "error({err = 'MINE own words'})",
  "error('plain words')",
  'return nothing',
  'leaked = 1',
  'return (',
  'return 30 * 24 * 60 * 60 * 1000',
  "return tostring(10 / 2) .. ' ' .. 7 / 2 .. ' ' .. 2 ^ 10 .. ' ' .. 7 % 3 .. ' ' .. -7 % 3 .. ' ' .. 1e3 .. ' ' .. 1e-2 .. ' ' .. 0x10",
  "return {tonumber('1893456000') * 1000, '1893456000' * 1000, tonumber('1893456000123') + 1, math.floor(70000.5) * math.ceil(70000.5)}",
  "return string.format('%d %05d %s %.1f %% %015.0f', 1893456000123, 3.7, 12, 2, 1893456000123)",
  "return {tonumber('x') == nil, tonumber('ff', 16), table.getn(ARGV), math.pow(2, 3), math.max(1, 2), select('#', 1, 2)}",
  "-- it's 1 comment\nlocal s = [[1 2]] .. \"3'4\" --[[ 5 ]] return {s, ('abc'):sub(2, 3), table.concat({1, 2}, '-'), string.rep('a', 2)}",
  'local data = cjson.decode(\'{"n":[1,null],"s":"\\\\u00e9/"}\') return {data.n[1], data.n[2] == cjson.null, data.s, cjson.encode(data.n), cjson.encode({s = data.s}), cjson.encode({})}',
  "return {math.max('7', 5), math.min('10', '9'), math.abs('-2'), 0xffffffff, tonumber('ffffffffff', 16), tonumber('zz', 16) == nil}",
  "return {'a' .. 1893456000123456, 'b' .. 99999999999999, 'c' .. 0.00001, 'd' .. 1 / 3, cjson.encode({[1] = 1, [3] = 1e15})}",
  "return cjson.encode({1893456000123, 0.5, true, 'a\\n'})",
];

/** In the year 2100, so that they neither pass nor change while a test runs. */
const MOMENTS = { EXAT: ['4102444800', '4102445800', '1'], PXAT: ['4102444800000', '4102445800499', '1'] };
const BAD_AMOUNTS = ['0', '-1', '1.5', 'x', '9223372036854775807'];

/** Gives batches of commands: most are valid, and they keep meeting each other's keys. */
export function commandGenerator(random) {
  const oneOf = (...options) => options[below(random, options.length)];
  const some = (most, make) => times(below(random, most + 1), make);
  const key = () => oneOf('a', 'b', 'c', 'lock:a', 'k\xff');
  const value = () => oneOf('', 'x', '0', '7', '-3', '007', '1.5', '9223372036854775807', 'a\r\nb', '\x00\xfe');
  const field = () => oneOf('f', 'g', 'h');
  const channel = () => oneOf('news', 'new', 'done:a');
  const glob = () => oneOf('*', 'lock:*', '?', '[ab]', '[^a]', '[a-c]', 'k\\?', 'new?', '*:a', 'a.');
  const flag = (...flags) => oneOf(...flags, flags[0].toLowerCase());
  const orBad = (amount) => (random() < 0.15 ? oneOf(...BAD_AMOUNTS) : amount);
  // The simulation keeps a moment as a double, so one that is 292 million years off would lose its last digits.
  const moment = (unit) => orBad(oneOf(...MOMENTS[unit])).slice(0, unit === 'PXAT' ? 15 : Infinity);
  const lasting = () => oneOf(...['EXAT', 'PXAT'].map((unit) => [unit, moment(unit)]));
  /** A relative expiry is read and replaced at once, because the two clocks drift apart. */
  const briefly = (name, command) => [command, ['TTL', name], ['PERSIST', name]];
  const script = () => [oneOf(...SCRIPTS.filter((source) => !source.includes('9000000'))), key(), value()];
  const sha = (source) => createHash('sha1').update(source).digest('hex');

  const plain = [
    () => [oneOf('GET', 'STRLEN', 'GETDEL', 'INCR', 'DECR', 'TYPE', 'PERSIST', 'EXPIRETIME', 'PEXPIRETIME'), key()],
    () => [oneOf('HGETALL', 'HKEYS', 'HVALS', 'HLEN', 'SCARD'), key()],
    () => [oneOf('DEL', 'UNLINK', 'EXISTS', 'MGET'), key(), ...some(2, key)],
    () => [oneOf('set', 'SETNX', 'GETSET', 'APPEND', 'INCRBY', 'DECRBY'), key(), value()],
    () => ['SET', key(), value(), ...some(3, () => oneOf([flag('NX', 'XX', 'GET', 'KEEPTTL')], lasting())).flat()],
    () => ['GETEX', key(), ...some(2, () => oneOf(['PERSIST'], lasting())).flat()],
    () => [oneOf('MSET', 'MSETNX'), key(), value(), ...some(2, key)],
    () => ['EXPIREAT', key(), moment('EXAT'), ...some(2, () => flag('NX', 'XX', 'GT', 'LT', 'NO'))],
    () => ['PEXPIREAT', key(), oneOf(...MOMENTS.PXAT), ...some(1, () => flag('GT', 'LT'))],
    () => ['RENAME', key(), key()],
    () => [oneOf('HSET', 'HMSET', 'HSETNX', 'HINCRBY'), key(), field(), value(), ...some(2, field)],
    () => [oneOf('HGET', 'HMGET', 'HEXISTS', 'HDEL', 'SADD', 'SREM', 'SISMEMBER'), key(), field(), ...some(1, field)],
    () => ['PUBLISH', channel(), value()],
    () => oneOf(['PING'], ['ECHO', value()], ['UNWATCH'], ['GET'], ['SET', key()], ['SET', key(), value(), 'PX']),
    ([source, ...args] = script()) => ['EVAL', source, oneOf('1', '1', '1', '2', '3', '-1'), ...args],
  ];
  const one = () => oneOf(...plain)();
  // Redis 7.0 garbles the reply of a transaction that publishes to its own connection.
  const queued = (words = one()) => (/publish/i.test(words.join()) ? ['PING'] : words);
  const batches = [
    ...times(8, () => () => [one()]),
    () => [['KEYS', glob()]],
    () => [['SCAN', '0', 'MATCH', glob(), 'COUNT', '100', ...oneOf([], ['TYPE', 'hash'])]],
    () => [['SMEMBERS', key()]],
    (name = key()) =>
      briefly(
        name,
        oneOf(
          ['SET', name, value(), 'EX', orBad('9000')],
          ['SET', name, value(), 'PX', orBad('9000400')],
          ['SETEX', name, orBad('9000'), value()],
          ['PSETEX', name, orBad('9000400'), value()],
          ['EXPIRE', name, orBad('9000')],
          ['PEXPIRE', name, orBad('9000400')],
        ),
      ).filter(([command], _at, [first]) => command !== 'TTL' || !BAD_AMOUNTS.some((bad) => first.includes(bad))),
    () => [['WATCH', key(), ...some(1, key)]],
    () => [
      ['MULTI'],
      ...some(3, () => (random() < 0.9 ? queued() : oneOf(['MULTI'], ['WATCH', 'a']))),
      [oneOf('EXEC', 'EXEC', 'EXEC', 'DISCARD')],
    ],
    () => [[oneOf('EXEC', 'DISCARD')]],
    ([source, ...args] = script()) =>
      source === 'return ('
        ? [['PING']]
        : [
            ...some(1, () => ['SCRIPT', 'LOAD', source]),
            ['SCRIPT', 'EXISTS', sha(source)],
            ['EVALSHA', sha(source), '1', ...args],
          ],
    () => [oneOf(['SUBSCRIBE', channel()], ['UNSUBSCRIBE', channel()], ['UNSUBSCRIBE'], ['UNSUBSCRIBE'])],
    () => [oneOf(['PSUBSCRIBE', oneOf('*:a', 'new?')], ['PUNSUBSCRIBE'], ['PUNSUBSCRIBE'], ['PUNSUBSCRIBE'])],
  ];
  return () => oneOf(...batches)();
}
