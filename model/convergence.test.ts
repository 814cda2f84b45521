import { expect, test } from 'vitest';
import { fleetLab, type Lab } from './apiserver/testing/lab.ts';
import type { Command } from './commands.ts';
import { finalStates, findLaggard, isCaughtUp } from './convergence.ts';
import { SECOND } from './kernel/units.ts';
import type { FinalState } from './observations.ts';
import { NONE } from './protocol.ts';

const informerOf = (name: string, resource = 'pods', fields = {}) => ({
  name,
  informers: [{ resource }],
  ...fields,
});
const healedNow = ({ world }: Lab) => ({
  at: world.now,
  revisions: world.stores.map(({ revision }) => revision),
});

const VIEW = { count: 3, digest: 7, deletes: 0, edits: 0 };
test.each([
  [{}, true],
  [{ running: false }, false],
  [{ watching: false }, false],
  [{ unreconciled: 1 }, false],
  [{ view: null }, false],
  [{ expected: null }, false],
  [{ view: { ...VIEW, count: 4 } }, false],
  [{ view: { ...VIEW, digest: 8 } }, false],
  [{ view: { ...VIEW, edits: 5 } }, true],
])('an informer that differs from the ideal by %j has caught up: %s', (fields, caughtUp) => {
  const ideal = { running: true, watching: true, unreconciled: 0, view: VIEW, expected: VIEW };
  expect(isCaughtUp({ ...ideal, ...fields } as FinalState)).toBe(caughtUp);
});

test('a final state sets what an informer holds beside what etcd does', () => {
  const lab = fleetLab([informerOf('a')]);
  lab.until(1);
  lab.inject({ type: 'partition', client: 'a', seconds: 5 });
  lab.write('pods', 100);
  const [state] = finalStates(lab.world, healedNow(lab));
  lab.until(7);
  expect(state).toMatchObject({
    kind: 'final-state',
    at: SECOND,
    caller: { client: 'a' },
    running: true,
    watching: true,
    unreconciled: 0,
    view: { count: 100 },
    expected: { count: 101 },
  });
});

test.each<[string, Command]>([
  ['pods', { type: 'partition', client: 'a', seconds: 5 }],
  ['pods', { type: 'partition', server: 0, seconds: 5 }],
  ['events', { type: 'partition', server: 0, seconds: 5 }],
])(
  'an informer of %s must have the changes from before the healing, and no later one: %j',
  (resource, cut) => {
    const lab = fleetLab([informerOf('a', resource)]);
    const early = healedNow(lab);
    lab.write(resource, 0);
    lab.inject(cut);
    lab.write(resource, 1);
    const late = healedNow(lab);
    expect([findLaggard(lab.world, early, NONE), findLaggard(lab.world, late, NONE)]).toEqual([NONE, 0]);
    lab.until(6);
    expect(findLaggard(lab.world, late, 0)).toBe(NONE);
  },
);

test('an informer whose cache is behind is judged by the cache, not by the store', () => {
  const lab = fleetLab([informerOf('a')]);
  const healing = healedNow(lab);
  lab.cacheOf('pods')!.etcdWatchStalled = true;
  lab.write('pods', 0);
  expect(findLaggard(lab.world, healing, NONE)).toBe(NONE);
});

test('an informer with no watch is compared with the present', () => {
  const lab = fleetLab([informerOf('a')]);
  const healing = healedNow(lab);
  lab.inject({ type: 'missing-resource', client: 'a', resource: 'pods', seconds: 30 });
  lab.until(5);
  lab.write('pods', 100);
  expect(finalStates(lab.world, healing)).toMatchObject([{ watching: false, expected: { count: 101 } }]);
});

test('an informer that is only renewing its watch counts as watching', () => {
  const lab = fleetLab([informerOf('a')]);
  lab.until(2);
  lab.inject({ type: 'drop-watches', reset: false });
  expect(finalStates(lab.world, healedNow(lab))).toMatchObject([{ watching: true }]);
});

test('the search for a laggard starts at the suspect, and goes round', () => {
  const lab = fleetLab(['a', 'b', 'c', 'd'].map((name) => informerOf(name)));
  for (const client of ['a', 'c']) lab.inject({ type: 'partition', client, seconds: 5 });
  lab.write('pods', 0);
  const found = [NONE, 0, 1, 2, 3].map((suspect) => findLaggard(lab.world, healedNow(lab), suspect));
  expect(found).toEqual([0, 0, 2, 2, 0]);
});
