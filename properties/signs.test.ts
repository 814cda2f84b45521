import { expect, test } from 'vitest';
import { seconds } from '../model/kernel/units.ts';
import { observerFor } from './judge.ts';
import { signsIn } from './signs.ts';
import { call, caller, inOrder, range, scannedList, seatWait, seen, watch } from './testing/history.ts';

function signsOf(...history) {
  const signs = new Set();
  observerFor([signsIn(signs)])(inOrder(history));
  return [...signs];
}

const cache = (state) => seen('cache', 0, { server: 0, resource: 'pods', state });
const waited = (time) => seatWait(9, caller(), { outcome: 'started', waited: seconds(time) });

test.each([
  ['a cold cache', cache('cold'), ['cold-cache']],
  ['a failed fill', cache('fill-failed'), ['failed-fill']],
  ['a warm cache', cache('warm'), []],
  ["a client's list from etcd", scannedList(0, caller()), ['scans']],
  ["a cache's own fill", scannedList(0, caller(), { request: null }), []],
  ['a refusal', seatWait(0, caller()), ['queues']],
  ['a long wait for seats', waited(1.001), ['queues']],
  ['a short one', waited(1), []],
  ['an alarm and an election', [seen('alarm', 0), seen('election', 1)], ['alarm', 'election']],
])('the signs of %s', (_, history, signs) => {
  expect(signsOf(history)).toEqual(signs);
});

const expired = (at, version, by = caller()) => watch(at + 1, at + 2, by, 'error', 410, version);
const cycle = (at, revision, by = caller()) => [
  call(at, by, 'list', { status: 200, revision }),
  expired(at, revision, by),
];

test.each([
  ['three lists at one expired version', range(3).map((n) => cycle(10 * n, 7)), ['relist-loop']],
  ['two', range(2).map((n) => cycle(10 * n, 7)), []],
  ['lists that move on', range(5).map((n) => cycle(10 * n, 7 + n)), []],
  ['one list by each of several informers', range(5).map((n) => cycle(n, 7, caller(n))), []],
  ['a client that never lists again', [cycle(0, 7), range(5).map((n) => expired(10 + 10 * n, 7))], []],
])('whether there is a relist loop in %s', (_, history, signs) => {
  expect(signsOf(history)).toEqual(signs);
});
