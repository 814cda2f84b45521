import { expect, test } from 'vitest';
import {
  call,
  caller,
  commit,
  HELD,
  judge,
  NOT_EXERCISED,
  request,
  restarted,
  seen,
  verdict,
  view,
  violation,
} from '../testing/history.ts';
import { noTimeTravel as property } from './no-time-travel.ts';

const list = (at: number, revision: number, digest = revision, took = 0.1) =>
  call(at, caller(), 'list', { status: 200, revision, view: view(3, digest), took }, { resourceVersion: 0 });
const event = (at: number, revision: number) =>
  seen('watch-event', at, { request: request(0, caller(), 'watch'), change: commit(0, revision) });

test('a list older than an event is a violation, across a restart too', () => {
  expect(
    judge(property, [event(1, 12), event(2, 20), restarted(3, caller()), list(4, 15), event(5, 16)])
      .violations,
  ).toMatchObject([
    {
      offender: 'agent',
      measured: 5,
      reason:
        'at 4.1 s, a list of pods by agent at resourceVersion "0", which any cache may answer, showed the state at revision 15, although that client had seen revision 20 at 2 s',
    },
  ]);
  expect(judge(property, [event(1, 20), list(4, 20)])).toMatchObject(HELD);
});

test('an older revision with the same objects is not older state', () => {
  expect(judge(property, [list(1, 20, 7), list(2, 15, 7)])).toMatchObject(HELD);
  expect(judge(property, [list(1, 20, 7), list(2, 15, 6)]).violations).toHaveLength(1);
});

test('events that go back are a violation', () => {
  expect(judge(property, [list(1, 20), event(2, 19)]).violations).toHaveLength(1);
});

test('a first list, overlapping lists and unknown revisions test nothing', () => {
  expect(judge(property, [list(1, 15, 15, 5), list(2, 20), list(9, 0)])).toMatchObject(NOT_EXERCISED);
});

test('the answer to an overlapping list does not lower what a poller has seen', () => {
  const poll = (at: number, revision: number, took: number) =>
    call(at, caller(0, { purpose: 'poll' }), 'list', { status: 200, revision, took });
  expect(judge(property, [poll(1, 15, 5), poll(2, 20, 1), poll(9, 17, 1)]).violations).toMatchObject([
    { measured: 3 },
  ]);
});

const poll = (at, revision, fields = {}, options = {}) =>
  call(at, caller(0, { purpose: 'poll' }), 'list', { status: 200, revision, took: 0, ...fields }, options);

test('a list that did not ask for "0" is told without it', () => {
  expect(judge(property, [poll(1, 20), poll(1, 18)])).toMatchObject({
    reached: ['a client lists what it has seen before'],
    violations: [
      violation(
        1,
        'agent',
        [2, 0, 'revisions back'],
        'at 1 s, a list of pods by agent showed the state at revision 18, although that client had seen revision 20 at 1 s',
      ),
    ],
  });
});

test.each([
  ['a later page', poll(2, 15, {}, { continue: {} })],
  ['a failed list', poll(2, 15, { status: 500 })],
  ['a get', call(2, caller(), 'get', { status: 200, revision: 15 })],
  ["another caller's list", call(2, caller(1), 'list', { status: 200, revision: 15 })],
])('%s at an older revision is not judged', (_, older) => {
  expect(verdict(property, [poll(1, 20), older])).toBe('not-exercised');
});

test('the same digest with another count, or with an event in between, is other state', () => {
  expect(verdict(property, [poll(1, 20, { view: view(3, 7) }), poll(2, 15, { view: view(4, 7) })])).toBe(
    'violated',
  );
  expect(verdict(property, [list(1, 20, 7), event(2, 21), list(3, 20, 7)])).toBe('violated');
});

test('the initial events of a streaming list are judged as a list', () => {
  const initial = seen('initial-events', 3, {
    request: request(2, caller(), 'watch'),
    revision: 15,
    view: view(1),
  });
  expect(judge(property, [list(1, 20), initial]).violations).toMatchObject([{ measured: 5 }]);
});

test('a poller is held to the newest list that it has seen, from when it first saw it', () => {
  expect(
    judge(property, [poll(1, 10), poll(2, 20), poll(3, 20), poll(4, 15)]).violations[0].reason,
  ).toContain('had seen revision 20 at 2 s');
});

test('an informer goes on from its list, even an older one', () => {
  expect(verdict(property, [list(1, 20, 7), list(2, 15, 7), event(3, 16), event(4, 16)])).toBe('held');
});

test('an event that goes back does not lower what was seen', () => {
  expect(judge(property, [event(1, 20), event(2, 19), event(3, 17)]).violations).toMatchObject([
    { measured: 3 },
  ]);
});
