import { expect, test } from 'vitest';
import { seconds } from '../../model/kernel/units.ts';
import {
  call,
  caller,
  failing,
  fault,
  HELD,
  judge,
  offenders,
  request,
  restarted,
  seen,
  verdict,
  violation,
  warming,
  watch,
  watchEnd,
} from '../testing/history.ts';
import { watchesResume as property } from './watches-resume.ts';

const cut = watch(0, 10, caller(), 'reset');
const resume = (at: number, status: number) =>
  call(at, caller(), 'watch', { status }, { resourceVersion: 7 });
const list = call(20, caller(), 'list', { status: 200 });

test('resuming holds', () => {
  expect(judge(property, [cut, resume(11, 200)])).toMatchObject(HELD);
});

test.each([
  ['a list', list],
  [
    'a streaming list',
    call(20, caller(), 'watch', { status: 200 }, { resourceVersion: 7, sendInitialEvents: true }),
  ],
  ['a watch with no version', call(20, caller(), 'watch', { status: 200 })],
])('%s after a disconnect is a violation', (_, next) => {
  expect(judge(property, [cut, next]).violations[0].reason).toBe(
    'the watch of the pods informer of agent ended at 10 s (reset), and with no 410 it read every object again in place of resuming; agent did so 1 time',
  );
});

test('neither 429 nor a refused connection is a reason to list', () => {
  expect(offenders(judge(property, [cut, resume(11, 0), resume(12, 429), list]))).toEqual(['agent']);
});

test('an error, an empty watch or a restart is one', () => {
  for (const reason of [
    resume(11, 500),
    watch(11, 11.1, caller(), 'error', 410),
    watch(11, 11.1, caller(), 'closed'),
    restarted(11, caller()),
  ]) {
    expect(judge(property, [cut, reason, list]).violations).toEqual([]);
  }
});

test('needless lists are counted by client, one for each disconnect', () => {
  const other = caller(1, { replica: 1 });
  const refusedLists = failing(caller(), [1, 1], { status: 429 }, 11);
  expect(
    judge(property, [cut, refusedLists, watch(0, 15, other, 'closed'), request(20, other, 'list')])
      .violations,
  ).toEqual([
    violation(
      20,
      'agent',
      [2, 0, 'needless lists'],
      'the watch of the pods informer of agent (replica 1) ended at 15 s (closed), and with no 410 it read every object again in place of resuming; agent did so 2 times',
    ),
  ]);
});

test('only an informer that comes back exercises it', () => {
  expect(judge(property, [cut, resume(11, 0)]).reached).toEqual([
    'an informer comes back after its watch ended',
  ]);
  const poller = caller(0, { purpose: 'poll' });
  for (const history of [
    cut,
    list,
    [watch(0, 10, poller, 'reset'), request(20, poller, 'list')],
    [watch(0, 10, caller(), 'error', 410), list],
  ]) {
    expect(verdict(property, history)).toBe('not-exercised');
  }
});

test('a restart before the disconnect is no reason to list', () => {
  expect(verdict(property, [restarted(0, caller()), cut, list])).toBe('violated');
});

test.each([
  ['on the server that served it', {}, [], ['kube-apiserver']],
  [
    'long after its last bookmark',
    {},
    seen('bookmark', 240, { request: { caller: caller() } }),
    ['kube-apiserver'],
  ],
  ['just after a bookmark', {}, seen('bookmark', 298, { request: { caller: caller() } }), []],
  ['on another server', { server: 1 }, [], []],
  ['after a cache has listed again', {}, warming(280, 281), []],
  [
    'after its client was cut off',
    {},
    fault(250, 290, { type: 'partition', client: 'agent', seconds: 40 }),
    [],
  ],
])('a watch that runs out and is told 410 %s', (_, answer, around, blamed) => {
  const options = { resourceVersion: 7, bookmarks: true, timeout: seconds(300) };
  const first = call(0, caller(), 'watch', { status: 200 }, options);
  const renewal = call(300.01, caller(), 'watch', { status: 200, ...answer }, options);
  const ends = [watchEnd(300, first[0], 'closed'), watchEnd(300.02, renewal[0], 'error', 410)];
  expect(offenders(judge(property, [first, renewal, ends, around]))).toEqual(blamed);
});

const [streaming, opened] = call(1, caller(), 'watch', { status: 200 }, { sendInitialEvents: true });
const synced = (at, of = streaming) => seen('initial-events', at, { request: of });

test.each([
  ['a second after its initial events', synced(9), 'violated'],
  ['less than a second after them', synced(9.001), 'not-exercised'],
  ['before them', synced(0.5, request(0, caller(), 'watch')), 'not-exercised'],
  ['in a source that cannot see them', [], 'violated'],
])('listing again when a streaming list is cut %s', (_, initialEvents, expected) => {
  const history = [streaming, opened, initialEvents, watchEnd(10, streaming, 'reset'), list];
  expect(verdict(property, history)).toBe(expected);
});

test('a plain watch that ends before its initial events do has nothing to resume from', () => {
  const plain = request(1, caller(), 'watch');
  const adopted = (revision: number) =>
    seen('watch-adopted', 0, { request: request(0, caller(1), 'watch'), server: 0, revision });
  const blamed = (revision: number) =>
    offenders(judge(property, [adopted(revision), plain, watchEnd(10, plain, 'closed'), list]));
  // An audit log knows no versions, and cannot show initial events.
  expect([blamed(7), blamed(0)]).toEqual([[], ['agent']]);
});
