import { expect, test } from 'vitest';
import { seconds } from '../../model/kernel/units.ts';
import { count, figure, figureOver, size } from '../../text/words.ts';
import { call, caller, request, seatWait, watchEnd } from '../testing/history.ts';
import { etcdName, failureOf, fateOf, informerOf, requestOf, span } from './wording.ts';

test.each([
  [0.1232, '0.123', '0.124'],
  [0.1 + 0.2, '0.3', '0.3'],
  [1.04, '1', '1.1'],
  [99.44, '99.4', '99.5'],
  [100.4, '100', '101'],
  [12_345, '12,345', '12,345'],
])('%d reads as %s, and rounded up as %s', (value, nearest, over) => {
  expect([figure(value), figureOver(value)]).toEqual([nearest, over]);
});

test('only one of a thing is singular', () => {
  expect([0, 1, 2000].map((many) => count(many, 'seat'))).toEqual(['0 seats', '1 seat', '2,000 seats']);
  expect(count(2, 'copy', 'copies')).toBe('2 copies');
});

test.each([
  [0.25, '0.25 s'],
  [1199, '1,199 s'],
  [1200, '20 minutes'],
  [119 * 60, '119 minutes'],
  [2 * 3600, '2 hours'],
  [47 * 3600, '47 hours'],
  [48 * 3600, '2 days'],
])('%d seconds read as %s', (time, words) => {
  expect(span(seconds(time))).toBe(words);
});

test('sizes are in MiB below one GiB', () => {
  expect([1023, 1024, 1536].map((mib) => size(mib * 2 ** 20))).toEqual(['1,023 MiB', '1 GiB', '1.5 GiB']);
});

test('stores, informers and requests are named as an operator knows them', () => {
  expect(['core', 'events'].map(etcdName)).toEqual(['etcd', 'etcd-events']);
  expect(informerOf(caller(0, { replica: 1 }))).toBe('the pods informer of agent (replica 1)');
  expect(['update', 'get'].map((verb) => requestOf(request(0, caller(), verb)))).toEqual([
    'an update of pods by agent',
    'a get of pods by agent',
  ]);
});

test.each([
  [500, '', '500'],
  [429, 'flow-control', '429 (flow-control)'],
  [0, 'refused', 'a refused connection'],
  [0, 'reset', 'a reset connection'],
  [0, 'client-timeout', "the client's own timeout"],
  [0, 'hung-up', 'no answer'],
])('status %i with the cause "%s" reads as %s', (status, cause, words) => {
  expect(failureOf(call(0, caller(), 'list', { status, cause })[1])).toBe(words);
});

test('a failed watch tells of its ERROR event, if it had one', () => {
  const ended = (how, status) => watchEnd(0, request(0, caller(), 'watch'), how, status);
  expect(failureOf({ ...ended('error', 410), cause: 'expired' })).toBe('an ERROR event with 410 (expired)');
  expect(failureOf(ended('closed', 0))).toBe('a watch that ended at once');
});

test.each([
  ['started', 'queued for 5.1 s'],
  ['abandoned', 'queued for 5.1 s until its client gave up'],
  ['time-out', 'queued for 5.1 s and was refused with 429'],
  ['queue-full', 'was refused with 429 (queue-full)'],
  ['concurrency-limit', 'was refused with 429 (concurrency-limit)'],
])('a wait for seats that ends as %s reads as "%s"', (outcome, words) => {
  expect(fateOf(seatWait(9, caller(), { outcome, waited: seconds(5.01), server: 2 }))).toBe(
    `a get of pods by agent ${words} in level workload-low of apiserver 2 at 9 s`,
  );
});
