import { truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { cli, cliJson, scratchDirectory } from '../../../test/processes.ts';
import { readTrace } from './read-trace.ts';

function saved(content) {
  const path = join(scratchDirectory(), 'trace');
  writeFileSync(path, content);
  return path;
}

test.each([
  ['one key a line', 'a\nb\na\n'],
  ['a BOM, CRLF and blank lines', '\uFEFFa\r\n\r\nb\r\n  \r\na'],
  ['mixed line ends and padding', 'a \r\nb\n a\r'],
  ['a comma or a quote in one key', 'a\n"b,c\na\n'],
  ['UTF-16, as Windows saves it', Buffer.from('\uFEFFa\r\nb\r\na\r\n', 'utf16le')],
  ['commas, with quoted cells', 'n,key\n1,"a,1"\n2,"a,2"\n3,"a,1"\n', 'key'],
  ['semicolons, with decimal commas', '\uFEFFKey;ms\r\na;1,5\r\nb;2,5\r\n;\r\na;3,5\r\n', 'key'],
  ['tabs, with empty cells', 'n\tkey\tms\n\ta\t1\n2\tb\t\n3\ta\t1\n', 'key'],
  ['a title above the header', 'Requests, March\n\nn;key\n1;a\n2;b\n3;a\n', 'key'],
  ['spaces, by position', '1  7 120\n2 9  64\n3 7 120\n', '2'],
  ['spaces, by name', 'time id size\n1 7 120\n2 9 64\n3 7 120\n', 'id'],
  ['no header, and the position among the data', '0,a,5,get\n0,b,2,get\n2,a,5,get\n', '2'],
  ['a title and a header, by position', 'March\nwhen;what\n1;a\n2;b\n3;a\n', '2'],
  ['a first key that ends like a heading', 'madrid,10\nparis,20\nmadrid,10\n', '1'],
  ['keys with a space', 'GET /a\nGET /b\nGET /a\n'],
  ['whole lines, when asked', 'item 7\nitem 9\nitem 7\n', '0'],
  ['a single column with a heading', 'key\na\nb\na\n', 'key'],
])('it reads %s', async (_form, content, column) => {
  expect([...(await readTrace(saved(content), column))]).toEqual([0, 1, 0]);
});

test.each([
  ['', undefined, 'is empty'],
  ['\n \n', undefined, 'has no keys'],
  ['n,key\n1,a\n', undefined, 'has several columns ("n", "key")'],
  ['1 7 120\n2 9 64\n', undefined, 'has several columns ("1", "7", "120")'],
  ['0,a\n3,b\n', '3', 'nor one of its 2 columns'],
  [gzipSync('a\nb\n'), undefined, 'gzip'],
  ['{"key":"a"}\n{"key":"b"}\n', undefined, 'JSON lines'],
  ['id\n1\n2\n3\n', undefined, 'If that is a heading'],
  ['n,key\n1,a\n', 'path', '"path" is not a heading'],
  ['key,key\n1,a\n', 'key', 'more than one column'],
  ['n,key\n1,a\n2\n', 'key', 'has no "key" at line 3'],
  ['n,key\n1,a,b\n', 'key', 'has 3 cells at line 2'],
  [Buffer.from('caf\xe9\ncaf\xe8\n', 'latin1'), undefined, 'not UTF-8 text at line 1'],
])('%j is refused', async (content, column, message) => {
  await expect(readTrace(saved(content), column)).rejects.toThrow(message);
});

test('a missing file, a directory and a huge file are refused', async () => {
  await expect(readTrace('no-such-file')).rejects.toThrow('does not exist');
  await expect(readTrace(scratchDirectory())).rejects.toThrow('is a directory');
  const huge = saved('');
  truncateSync(huge, 2 ** 30);
  await expect(readTrace(huge)).rejects.toThrow('over 256 MB');
});

test("the command replays a trace: Belady's anomaly, where FIFO misses more with more room", async () => {
  const trace = saved([1, 2, 3, 4, 1, 2, 5, 1, 2, 3, 4, 5].join('\n'));
  const reports = await cliJson([
    'run',
    'eviction',
    '--trace',
    trace,
    '--variant',
    'fifo,lru,optimal',
    '--sweep',
    'capacity=3,4',
  ]);
  expect(reports.map(({ variants }) => variants.map(({ metrics }) => metrics.misses))).toEqual([
    [9, 10, 7],
    [10, 8, 6],
  ]);
  expect(await cli(['run', 'eviction', '--workload', 'trace'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--trace FILE'),
  });
});
