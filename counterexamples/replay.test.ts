import { describe, expect, test } from 'vitest';
import { loadScenario } from '../harness/config/cluster/scenario-file.ts';
import { replay } from '../harness/search/replay.ts';
import { BUGS } from '../planted/bugs/index.ts';
import { PROPERTIES } from '../properties/catalog.ts';
import { CASES, CHECKS, clustersOf, pathOf, propertyOf, storyText } from './cases.ts';

describe.each(CASES)('%s', (name) => {
  const property = propertyOf(name);
  const stored = () => loadScenario(pathOf(name, 'scenario.json'));

  test(`violates ${property.name}, as its story tells`, async () => {
    const scenario = await stored();
    const { verdicts, story } = replay(scenario, { properties: [property] });
    expect(verdicts).toMatchObject([{ property: scenario.violates, status: 'violated' }]);
    expect(verdicts[0].checks).toEqual(name in CHECKS ? [CHECKS[name]] : undefined);
    await expect(storyText(story!)).toMatchFileSnapshot(pathOf(name, 'story.txt'));
  });

  // The twin is at full size, so that it cannot hold merely by having fewer clients.
  test('holds on its twin, and is exercised there', async () => {
    const { twin: cluster } = await clustersOf(name);
    const { verdicts } = replay({ ...(await stored()), cluster }, { properties: [property], narrate: false });
    expect(verdicts).toMatchObject([{ status: 'held', exercised: 1 }]);
  });
});

test('only properties that a planted bug breaks have no stored scenario', () => {
  const without = PROPERTIES.map(({ name }) => name).filter((name) => !CASES.includes(name));
  expect(without).toEqual(['watch-gapless', 'consistent-reads', 'admin-gets-through']);
  expect(BUGS.map(({ property }) => property)).toEqual(expect.arrayContaining(without));
});

test('each check that has a witness has a planted bug', () => {
  expect(new Set(BUGS.flatMap(({ check }) => check ?? []))).toEqual(new Set(Object.values(CHECKS)));
});
