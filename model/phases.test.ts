import { expect, test } from 'vitest';
import { fleetLab, labOf, type Lab } from './apiserver/testing/lab.ts';
import { isCaughtUp } from './convergence.ts';
import { SECOND } from './kernel/units.ts';
import { act } from './phases.ts';
import { inSeconds, wait } from './testing/clusters.ts';

const settle = (lab: Lab, least?: number, pause = () => true) =>
  act(lab.world, { type: 'settle', minDuration: least && least * SECOND }, pause);
const milestones = ({ world }: Lab) =>
  world.observations
    .filter(
      ({ kind, at }) =>
        ['healed', 'caught-up', 'final-state'].includes(kind) || (kind === 'store-size' && at > 0),
    )
    .map((seen) => `${inSeconds(seen)} ${seen.kind}`);

const watched = (fields = {}, convergeWithin = '20s') =>
  fleetLab([{ name: 'a', informers: [{ resource: 'pods' }], ...fields }], { budgets: { convergeWithin } });

/** Its informer takes this long over the one change that it is sent. */
function behindFor(seconds: number, convergeWithin?: string) {
  const lab = watched({ watchEventsPerSecond: 1 / seconds }, convergeWithin);
  lab.write('pods', 0);
  return lab;
}

test('a wait pauses after each second and at its end; any other command once, and takes no time', () => {
  const { world } = labOf();
  const pauses: number[] = [];
  const pause = () => pauses.push(world.now / SECOND) > 0;
  expect(act(world, wait(2.5), pause)).toBe(true);
  expect(act(world, { type: 'compact', store: 'core' }, pause)).toBe(true);
  expect(pauses).toEqual([1, 2, 2.5, 2.5]);
  expect(world.faults).toEqual([]);
});

test('a run heals when its last fault has run out, and goes on for a minute after the clients catch up', () => {
  const lab = behindFor(8);
  lab.inject({ type: 'slow-disk', store: 'core', fsyncMilliseconds: 5, seconds: 2.5 });
  expect(settle(lab)).toBe(true);
  expect(milestones(lab)).toEqual(['3 healed', '8 caught-up', '68 final-state', '68 store-size']);
});

test.each([
  [30, 60],
  [90, 90],
])('a quiet run of at least %d s is judged at %d s', (least, end) => {
  const lab = watched();
  settle(lab, least);
  expect(milestones(lab)).toEqual(['0 healed', '0 caught-up', `${end} final-state`, `${end} store-size`]);
});

test.each([
  [undefined, 20.5],
  [40, 40],
])(
  'a client that is too slow is judged at the deadline; with a least length of %s the run ends at %d s',
  (least, end) => {
    const lab = behindFor(32, '20.5s');
    settle(lab, least);
    expect(milestones(lab)).toEqual(['0 healed', '20.5 final-state', `${end} store-size`]);
    expect(lab.all('final-state').map(isCaughtUp)).toEqual([false]);
  },
);

test.each([
  ['20s', 10, true],
  ['20s', 500, false],
  ['200s', 100, true],
])(
  'a client that falls behind in the aftermath has a minute, or what is left of %s: %d s',
  (within, length, ends) => {
    const lab = watched({}, within);
    settle(lab, 0, () => {
      if (lab.world.now === 55 * SECOND) {
        lab.inject({ type: 'missing-resource', client: 'a', resource: 'pods', seconds: length });
      }
      return true;
    });
    expect(lab.all('final-state').map(isCaughtUp)).toEqual([ends]);
    if (!ends) expect(lab.world.now).toBe(120 * SECOND);
  },
);

test.each([
  [1, []],
  [5, ['3 healed']],
  [30, ['3 healed', '8 caught-up']],
])('a run that is abandoned at %d s goes no further', (moment, reached) => {
  const lab = behindFor(8);
  lab.inject({ type: 'slow-disk', store: 'core', fsyncMilliseconds: 5, seconds: 2.5 });
  expect(settle(lab, 0, () => lab.world.now < moment * SECOND)).toBe(false);
  expect([lab.world.now / SECOND, milestones(lab)]).toEqual([moment, reached]);
});

test('a run can be abandoned while it only fills its least length', () => {
  const lab = behindFor(32);
  expect(settle(lab, 40, () => lab.world.now < 25 * SECOND)).toBe(false);
  expect(milestones(lab)).toEqual(['0 healed', '20 final-state']);
});
