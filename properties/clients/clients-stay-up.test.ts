import { expect, test } from 'vitest';
import {
  call,
  caller,
  fault,
  FLOOD,
  judge,
  outageOf,
  restarted,
  restartOf,
  seen,
  verdict,
  violation,
  watch,
} from '../testing/history.ts';
import { clientsStayUp as property } from './clients-stay-up.ts';

const refused = (at, answer = { status: 429 }, by = caller()) => call(at, by, 'list', { took: 0, ...answer });
const exits = (at, by = caller()) => restarted(at, by, 'exited');
const noConnection = { status: 0, cause: 'refused' };

test('a crash on 429 is a violation, counted by client', () => {
  expect(judge(property, [refused(1), exits(1), refused(20), exits(21)]).violations).toEqual([
    violation(
      21,
      'agent',
      [2, 0, 'exits'],
      'agent exited at 21 s, after a list of pods by agent got 429 at 20 s; it did so 2 times with no outage to explain it',
    ),
  ]);
});

test('a client that lives through a refusal holds, and one that meets none shows nothing', () => {
  expect(verdict(property, [refused(1), restarted(2, caller())])).toBe('held');
  expect(verdict(property, watch(0, 9, caller(), 'error', 410))).toBe('held');
  expect(verdict(property, watch(0, 9, caller(), 'closed'))).toBe('not-exercised');
  expect(verdict(property, refused(1, { status: 429 }, caller(0, { purpose: 'poll' })))).toBe(
    'not-exercised',
  );
});

test.each([
  ['a refused connection in a restart', restartOf('all'), refused(5, noConnection), 'not-exercised'],
  ['500 while etcd is down', outageOf('core'), refused(5, { status: 500 }), 'not-exercised'],
  ['429 in a restart', restartOf('all'), refused(5), 'violated'],
  ['410 while etcd is down', outageOf('core'), watch(1, 5, caller(), 'error', 410), 'violated'],
  ['429 in a flood', FLOOD, refused(5), 'violated'],
])('a crash on %s', (_, command, failure, expected) => {
  expect(verdict(property, [fault(0, 9, command), failure, exits(5)])).toBe(expected);
});

const hindered = [fault(0, 9, restartOf('all')), refused(5, noConnection)];

test('an earlier outage does not excuse a crash within 5 s of a refusal', () => {
  expect(verdict(property, [hindered, refused(20), exits(25)])).toBe('violated');
  expect(verdict(property, [hindered, refused(20), exits(25.001)])).toBe('held');
});

test('an outage excuses a later exit only until the informer watches again', () => {
  const streaming = call(10, caller(), 'watch', { status: 200 }, { sendInitialEvents: true });
  const exitAfter = (...history) => verdict(property, [hindered, history, exits(120)]);
  expect(exitAfter()).toBe('not-exercised');
  expect(exitAfter(streaming)).toBe('not-exercised');
  expect(exitAfter(call(10, caller(1, { process: 0 }), 'watch', { status: 200 }))).toBe('not-exercised');
  expect(exitAfter(call(10, caller(), 'watch', { status: 200 }))).toBe('violated');
  expect(exitAfter(streaming, seen('initial-events', 11, { request: streaming[0] }))).toBe('violated');
});

test('a new process has none of the excuses of the old', () => {
  expect(judge(property, [hindered, exits(5), exits(120)]).violations[0].reason).toBe(
    'agent exited at 120 s; it did so 1 time with no outage to explain it',
  );
});

test.each([
  [restartOf('all'), 'not-exercised'],
  [outageOf('core'), 'not-exercised'],
  [{ type: 'partition', client: 'agent', seconds: 9 }, 'not-exercised'],
  [{ type: 'partition', client: 'other', seconds: 9 }, 'violated'],
  [{ type: 'packet-loss', percent: 1, seconds: 9 }, 'violated'],
  [FLOOD, 'violated'],
])('an exit with no failure to be seen, during %j, leaves it %s', (command, expected) => {
  expect(verdict(property, [fault(0, 9, command), exits(5)])).toBe(expected);
});

test('a leader that steps down is left to the properties of leases, for that exit only', () => {
  const lost = seen('leadership', 2, { caller: caller(1, { process: 0 }), state: 'lost' });
  expect(verdict(property, [refused(1), lost, exits(2)])).toBe('held');
  expect(verdict(property, [refused(1), lost, exits(2), refused(20), exits(20)])).toBe('violated');
});
