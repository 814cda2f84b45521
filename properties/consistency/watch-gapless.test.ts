import { expect, test } from 'vitest';
import { seconds } from '../../model/kernel/units.ts';
import {
  call,
  caller,
  commit,
  HELD,
  judge,
  NOT_EXERCISED,
  range,
  request,
  seen,
  verdict,
  view,
  violation,
} from '../testing/history.ts';
import { watchGapless as property } from './watch-gapless.ts';

const opened = call(1, caller(), 'watch', { status: 200, revision: 10 }, { resourceVersion: 10 });
const commits = [commit(0.5, 11), commit(2, 12, { selections: [1] }), commit(2, 13), commit(2, 14)];
const listed = request(0, caller(), 'list');
const events = (revisions: number[], to = opened[0], at = 3) =>
  revisions.map((revision) => seen('watch-event', at, { request: to, change: commit(0, revision) }));
const bookmark = (revision: number) => seen('bookmark', 4, { request: opened[0], revision });

test('every matching change in order holds, and so does lagging behind', () => {
  expect(judge(property, [listed, opened, commits, events([11, 13, 14]), bookmark(14)])).toMatchObject({
    ...HELD,
    reached: expect.arrayContaining([...property.situations!]),
  });
  expect(judge(property, [listed, opened, commits, events([11]), bookmark(12)])).toMatchObject(HELD);
  expect(judge(property, [opened, commits])).toMatchObject(NOT_EXERCISED);
});

test.each([
  [
    events([11, 14]),
    'went from resourceVersion 11 to an event at 14, and was never sent 1 matching change between them',
  ],
  [
    [events([11]), bookmark(14)],
    'went from resourceVersion 11 to a bookmark at 14, and was never sent 2 matching changes between them',
  ],
  [events([11, 11]), 'was sent the change at resourceVersion 11, although it had reached 11'],
  [events([13]), 'went from resourceVersion 10 to an event at 13'],
])('a gap or a repeat is a violation: %#', (delivered, words) => {
  expect(judge(property, [listed, opened, commits, delivered]).violations[0].reason).toContain(words);
});

test('a server that starts later than it was asked to has skipped changes', () => {
  expect(
    judge(property, [listed, opened[0], { ...opened[1], revision: 11 }, commits, events([13])]).violations,
  ).toHaveLength(1);
});

test('adopted watches and those with initial events start at the revision given', () => {
  const streaming = call(1, caller(), 'watch', { status: 200 }, { sendInitialEvents: true });
  const initial = seen('initial-events', 2.5, { request: streaming[0], revision: 13, view: view(1) });
  expect(judge(property, [streaming, commits, initial, events([14], streaming[0])])).toMatchObject(HELD);
  const adopted = seen('watch-adopted', 0, { request: opened[0], server: 0, revision: 10 });
  expect(judge(property, [adopted, commits, events([13])]).violations).toHaveLength(1);
});

test('still sees a gap after old commits have been forgotten', () => {
  const hour = range(60).map((n) => [
    commit(2 + n * 60, 11 + n),
    n === 50 ? [] : events([11 + n], opened[0], 3 + n * 60),
  ]);
  expect(judge(property, [opened, hour]).violations).toMatchObject([
    { measured: 1, at: seconds(3 + 51 * 60) },
  ]);
});

test('a repeat is one change too many, and a gap is as many as were skipped', () => {
  const found = (delivered) => judge(property, [listed, opened, commits, delivered]).violations;
  expect(found(events([11, 13, 11]))).toEqual([
    violation(
      3,
      'kube-apiserver',
      [1, 0, 'changes'],
      'at 3 s, a watch of pods by agent was sent the change at resourceVersion 11, although it had reached 13',
    ),
  ]);
  expect(found(bookmark(14))).toMatchObject([violation(4, 'kube-apiserver', [3, 0, 'changes'])]);
});

test('a bookmark may repeat or trail, and takes the watch neither back nor past an event', () => {
  const history = [listed, opened, commits, events([11, 13]), bookmark(13), bookmark(11)];
  expect(verdict(property, [history, events([14], opened[0], 5)])).toBe('held');
  expect(verdict(property, [history, events([13], opened[0], 5)])).toBe('violated');
});

const resumed = (version, at = 2.5, answer = {}, options = {}) =>
  call(at, caller(), 'watch', { status: 200, ...answer }, { resourceVersion: version, ...options });

test('delivering and resuming from behind are its situations', () => {
  expect(judge(property, [listed, commits, resumed(13)]).reached).toEqual([
    'a watch resumes with changes to catch up on',
  ]);
  expect(judge(property, [listed, commits, resumed(14)]).reached).toEqual([]);
  expect(judge(property, [opened, commit(2, 11), events([11])]).reached).toEqual([
    'a watch delivers a change',
  ]);
});

test.each([
  ['no version', resumed(-1, 2.5, { revision: 11 })],
  ['"0"', resumed(0, 2.5, { revision: 11 })],
  ['initial events no older than 5', resumed(5, 2.5, { revision: 11 }, { sendInitialEvents: true })],
])('a watch with %s is owed what follows the revision of its answer', (_, watching) => {
  const sent = (revisions) => verdict(property, [listed, commits, watching, events(revisions, watching[0])]);
  expect([sent([13, 14]), sent([14])]).toEqual(['held', 'violated']);
});

test('a streaming list is owed what follows its initial events', () => {
  const streaming = resumed(-1, 1, {}, { sendInitialEvents: true });
  const initial = seen('initial-events', 2.5, { request: streaming[0], revision: 11, view: view(1) });
  expect(verdict(property, [streaming, commits, initial, events([14], streaming[0])])).toBe('violated');
});

test('a watch whose start is unknown, or that a newer one replaced, is not judged', () => {
  const unknown = resumed(0);
  expect(verdict(property, [listed, commits, unknown, events([14], unknown[0])])).toBe('held');
  expect(verdict(property, [listed, opened, commits, resumed(10), events([14])])).toBe('held');
});

test('a refused watch or a list does not replace the open watch', () => {
  const others = [
    resumed(13, 2.5, { status: 429 }),
    call(2.5, caller(), 'list', { status: 200, revision: 13 }),
  ];
  expect(verdict(property, [listed, opened, commits, others, events([14])])).toBe('violated');
});

test('commits are kept only for selections that an informer has asked for', () => {
  const after = (purpose) =>
    judge(property, [request(0, caller(1, { purpose }), 'list'), commits, resumed(10)]).exercised;
  expect([after('informer'), after('poll')]).toEqual([true, false]);
});

test('commits are remembered for five minutes at least and ten at most', () => {
  /** One commit a minute, from revision 11 at 0 s. A watch from before them all passes over those that are kept. */
  const skipped = (minutes) => {
    const late = resumed(10, minutes * 60 + 1);
    const past = seen('bookmark', minutes * 60 + 2, { request: late[0], revision: 99 });
    return judge(property, [listed, range(minutes + 1).map((n) => commit(n * 60, 11 + n)), late, past])
      .violations[0].measured;
  };
  expect([9, 10, 14, 15].map(skipped)).toEqual([10, 6, 10, 6]);
});

test('a watch that lags behind what is remembered is judged by the rest', () => {
  const minutes = range(11).map((n) => commit(2 + n * 60, 11 + n));
  expect(
    verdict(property, [
      opened,
      minutes,
      events(
        range(11).map((n) => 11 + n),
        opened[0],
        700,
      ),
    ]),
  ).toBe('held');
  expect(judge(property, [opened, minutes, events([21], opened[0], 700)]).violations).toMatchObject([
    { measured: 5 },
  ]);
});
