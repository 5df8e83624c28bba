import { expect, test } from 'vitest';
import { reachOf } from './reach.ts';

const v4 = (address, internal = false) => [{ family: 'IPv4', address, internal }];
const INTERFACES = {
  lo: v4('127.0.0.1', true),
  docker0: v4('172.17.0.1'),
  utun3: v4('10.8.0.2'),
  en0: v4('192.168.1.20'),
};

test.each([
  ['on loopback alone', '127.0.0.1', '127.0.0.1', { loopback_only: true, hosts: [] }],
  ["on the presenter's laptop", '0.0.0.0', '::ffff:127.0.0.1', { loopback_only: false, hosts: ['192.168.1.20:8300'] }],
  ['in a container', '0.0.0.0', '172.18.0.2', { loopback_only: false, hosts: [] }],
])('where a room can reach a server %s', (_, host, localAddress, expected) => {
  expect(reachOf(host, { socket: { localAddress, localPort: 8300 } }, INTERFACES)).toEqual(expected);
});
