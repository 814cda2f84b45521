import { expect, test } from 'vitest';
import { candidatesIn } from './edits.ts';
import { FAULTS, selectFaults } from './faults.ts';
import { planOf } from './plan.ts';
import { shrink, shrinkAny } from './shrink.ts';
import { parseSteps, possible, printSteps, PROBES, titleOf } from './steps.ts';

const edits = ['spec.size', 'spec.color'].map((field) => ({ field }));
const known = {
  targets: new Map([...PROBES, 'Widget/sample'].map((name) => [name, [{ edits }]])),
  leads: false,
  answers: [{}],
};
const plan = (options, faults = FAULTS) => planOf({ command: ['operator'], ...options }, faults, known);

test('drawn scenarios repeat with their seed, are possible, and read back as they print', () => {
  const drawn = (seed) => plan({ runs: 200, seed }).slice(-200);
  const printed = drawn(1).map(printSteps);
  expect(drawn(1).map(printSteps)).toEqual(printed);
  expect(drawn(2).map(printSteps)).not.toEqual(printed);
  expect(drawn(1).map(possible)).toEqual(drawn(1));
  expect(printed.map(parseSteps)).toEqual(drawn(1));
  const all = printed.join('\n');
  for (const step of [
    'create Widget/sample',
    'edit Widget/sample spec.color',
    'delete probe-b',
    'stale-cache',
  ])
    expect(all).toContain(step);
  expect(all).not.toContain('failover');
});

test('an object is replaced whatever the seed, unless faults are named', () => {
  const replaces = (options) =>
    plan(options).map(titleOf).includes('watch-410, delete probe-a, create probe-a');
  expect([replaces({ runs: 0 }), replaces({ fault: ['watch-410'] })]).toEqual([true, false]);
});

test('shards share out the scenarios, and a skipped fault is in none', () => {
  const faults = selectFaults([], ['eventual-convergence'], ['killed']);
  const titles = (shard) => plan({ shard, runs: 50 }, faults).map(titleOf);
  const shards = [1, 2, 3].flatMap((index) => titles({ index, count: 3 }));
  expect(shards.toSorted()).toEqual(titles(undefined).toSorted());
  expect(shards.join(', ').split(', ')).not.toContain('killed');
});

test.each([
  ['kiled', /no fault "kiled".*killed/],
  ['killed,', /no fault ""/],
  ['remove probe-a', /neither a fault/],
  ['delete probe-a, edit probe-a', /"edit probe-a" creates what exists by then, or changes what does not/],
  ['delete Widget/sampel', /no object "Widget\/sampel".*Widget\/sample/],
  ['edit Widget/sample spec.sise', /no field "spec.sise".*spec.size/],
])('--steps %j is refused', (steps, message) => {
  expect(() => plan({ steps })).toThrow(message);
});

test.each([
  'killed',
  'write-500, delete probe-b',
  'edit probe-a, killed, delete probe-b',
  'write-500, delete probe-b, create probe-b',
])('a failure that takes %j shrinks to it', async (needed) => {
  const steps = parseSteps('edit probe-a, killed, edit probe-b, write-500, delete probe-b, create probe-b');
  const takes = new RegExp(needed.replaceAll(', ', ', (.*, )?'));
  const shrunk = await shrink({ steps }, async (fewer) =>
    takes.test(printSteps(fewer)) ? { steps: fewer } : undefined,
  );
  expect(printSteps(shrunk.steps)).toBe(needed);
});

test('when a failure does not show again, the next is shrunk', async () => {
  const [raced, steady] = ['relist-504', 'killed'].map((fault) => ({
    steps: parseSteps(`${fault}, edit probe-b, delete probe-a`),
  }));
  const shrinkOne = (failed) =>
    shrink(failed, async (steps) => (/killed.*delete/.test(printSteps(steps)) ? { steps } : undefined));
  expect(printSteps((await shrinkAny([raced, steady], shrinkOne)).steps)).toBe('killed, delete probe-a');
  expect(await shrinkAny([raced], shrinkOne)).toBe(raced);
});

test('an edit prefers a number, and lowers it first', () => {
  const spec = { image: 'a', paused: false, 'a/b': [{ size: 3 }] };
  expect(candidatesIn({ spec }).map(({ pointer, to }) => [pointer, to])).toEqual([
    ['/spec/a~1b/0/size', 2],
    ['/spec/a~1b/0/size', 4],
    ['/spec/paused', true],
    ['/spec/image', 'a2'],
  ]);
});
