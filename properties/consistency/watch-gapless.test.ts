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
  view,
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
