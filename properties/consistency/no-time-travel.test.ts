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
  view,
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
