import { expect, test } from 'vitest';
import { nameIn, versionIn } from '../controller/proxy/payload.ts';
import { noteAnswer, RANGE_REQUEST, readCall } from './etcd-calls.ts';

const hex = (text) => Buffer.from(text.replaceAll(' ', ''), 'hex');

test.each([
  ['64 bits', '79 0102030405060708'],
  ['32 bits', '7d 01020304'],
])('the fields after an unknown one of %s are read', (_, fixed) => {
  const request = RANGE_REQUEST.encode({
    key: '/a/',
    rangeEnd: Buffer.from('/a0'),
    limit: 500,
    revision: 2 ** 40,
  });
  expect(readCall('Range', Buffer.concat([hex(fixed), request]), true)).toMatchObject({
    key: '/a/',
    reads: 'many',
    limit: 500,
    revision: 2 ** 40,
  });
});

test('the end of a range need not be text', () => {
  expect(readCall('Range', hex('0a 01 61 12 01 ff'), true)).toMatchObject({ key: 'a', reads: 'many' });
});

test("a body in Kubernetes' envelope gives its name and version, and a cut one gives neither", () => {
  const body = hex('6b387300 12 09 0a 07 0a 01 61 32 02 3432');
  expect([nameIn(body), versionIn(body, 'object')]).toEqual(['a', 42]);
  const cut = body.subarray(0, -3);
  expect([nameIn(cut), versionIn(cut, 'object')]).toEqual(['', 0]);
});

test("a stream with no deadline is a cache's fill, and its keys add up over the chunks", () => {
  const request = RANGE_REQUEST.encode({ key: '/a/', rangeEnd: Buffer.from('/a0') });
  expect(readCall('RangeStream', request, true).reads).toBe('many');
  const call = readCall('RangeStream', request, false);
  noteAnswer(call, hex('0a 04 1200 1200'));
  noteAnswer(call, hex('0a 04 1200 2003'));
  expect(call).toMatchObject({ reads: 'fill', keys: 3, keysInRange: 3 });
});
