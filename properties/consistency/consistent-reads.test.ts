import { expect, test } from 'vitest';
import {
  call,
  caller,
  HELD,
  judge,
  NOT_EXERCISED,
  seen,
  verdict,
  view,
  violation,
  watchEnd,
} from '../testing/history.ts';
import { consistentReads as property } from './consistent-reads.ts';

const write = (at: number, revision: number, fields = {}) =>
  call(at, caller(1, { purpose: 'write' }), 'update', { status: 200, revision, ...fields });
const list = (revision: number, options = {}) =>
  call(5, caller(), 'list', { status: 200, revision, took: 2 }, options);

test('a read with no version must show the writes answered before it was sent', () => {
  expect(judge(property, [write(0, 8), write(1, 9), list(9)])).toMatchObject(HELD);
  expect(judge(property, [write(0, 9), write(1, 8), list(8)]).violations[0].reason).toBe(
    'at 7 s, a list of pods by agent was answered with resourceVersion 8, although it named no version and a write at 9 had been answered before it was sent',
  );
});

test('a write that overlaps the read, or failed, need not show', () => {
  expect(
    judge(property, [write(0, 8), write(1, 20, { status: 500 }), write(4, 9, { took: 2 }), list(8)]),
  ).toMatchObject(HELD);
});

test('a read with a version must be no older', () => {
  expect(judge(property, list(7, { resourceVersion: 7 }))).toMatchObject(HELD);
  expect(judge(property, list(6, { resourceVersion: 7 })).violations[0].reason).toContain(
    'it asked for 7 or later',
  );
});

test('"0", later pages, failures and unknown revisions promise nothing', () => {
  const reads = [
    list(1, { resourceVersion: 0 }),
    list(1, { continue: {} }),
    list(0),
    call(5, caller(), 'list', { status: 504, revision: 1 }),
  ];
  expect(judge(property, [write(0, 9), reads])).toMatchObject(NOT_EXERCISED);
});

test('a get is judged only where the source knows the revision of the store', () => {
  const get = (source: 'etcd' | 'none') => call(5, caller(), 'get', { status: 200, revision: 8, source });
  expect(judge(property, [write(0, 9), get('etcd')]).violations).toHaveLength(1);
  expect(judge(property, [write(0, 9), get('none')])).toMatchObject(NOT_EXERCISED);
});

test('a streaming list is judged by its initial events', () => {
  const opened = call(5, caller(), 'watch', { status: 200 }, { sendInitialEvents: true });
  const initial = seen('initial-events', 6, { request: opened[0], revision: 8, view: view(1) });
  expect(
    judge(property, [write(0, 9), opened, initial, watchEnd(9, opened[0], 'closed')]).violations,
  ).toMatchObject([{ measured: 1 }]);
});

test('a stale read is measured in revisions, and each kind of read is its own situation', () => {
  expect(judge(property, [write(0, 5), write(1, 9), list(6)])).toMatchObject({
    reached: ['a read with no resourceVersion follows a write'],
    violations: [violation(7, 'kube-apiserver', [3, 0, 'revisions behind'])],
  });
  expect(judge(property, list(5, { resourceVersion: 7 }))).toMatchObject({
    reached: ['a read names a resourceVersion'],
    violations: [
      violation(
        7,
        'kube-apiserver',
        [2, 0, 'revisions behind'],
        'at 7 s, a list of pods by agent was answered with resourceVersion 5, although it asked for 7 or later',
      ),
    ],
  });
});

test('a read with a version need not show later writes', () => {
  expect(verdict(property, [write(0, 9), list(7, { resourceVersion: 7 })])).toBe('held');
});

test('writes of another resource, and other reads, set no floor', () => {
  const nodes = call(0, caller(1, { resource: 'nodes' }), 'update', { status: 200, revision: 9 });
  expect(verdict(property, [nodes, call(1, caller(), 'list', { status: 200, revision: 9 }), list(8)])).toBe(
    'not-exercised',
  );
});

test('a plain watch promises no starting point, and a write is no read', () => {
  const opened = call(5, caller(), 'watch', { status: 200, revision: 8 });
  const initial = seen('initial-events', 6, { request: opened[0], revision: 8, view: view(1) });
  expect(verdict(property, [write(0, 9), opened, initial, write(7, 8)])).toBe('not-exercised');
});

test('the opening of a streaming list is not yet its answer', () => {
  const opened = call(
    5,
    caller(),
    'watch',
    { status: 200, revision: 8, source: 'cache' },
    { sendInitialEvents: true },
  );
  const initial = seen('initial-events', 6, { request: opened[0], revision: 9, view: view(1) });
  expect(verdict(property, [write(0, 9), opened, initial])).toBe('held');
});
