import { expect, test } from 'vitest';
import { releaseOf } from '../versions.ts';
import { flowControlConfig } from './config.ts';
import { DEFAULT_LEVELS } from './defaults.ts';
import { flowSchema, poolConfig } from './testing/fixtures.ts';

const release = releaseOf('1.34');
const defaults = flowControlConfig({ release });

test.each([
  ['exempt', 'exempt', 0, 0, 0, 0, 0],
  ['leader-election', 'queue', 10, 25, 25, 16, 4],
  ['node-high', 'queue', 40, 98, 73, 64, 6],
  ['system', 'queue', 30, 74, 50, 64, 6],
  ['workload-high', 'queue', 40, 98, 49, 128, 6],
  ['workload-low', 'queue', 100, 245, 24, 128, 6],
  ['global-default', 'queue', 20, 49, 24, 128, 6],
  ['catch-all', 'reject', 5, 13, 13, 0, 0],
])(
  'of 600 seats, %s (%s, %i shares) has %i, keeps %i and may borrow all',
  (name, type, shares, nominal, lower, queues, handSize) => {
    expect(defaults.levels).toContainEqual({
      name,
      type,
      shares,
      nominal,
      lower,
      upper: nominal + 600,
      queues,
      handSize,
      queueLengthLimit: queues && 50,
    });
  },
);

test.each([
  [0, 10, 10],
  [14, 9, 11],
  [15, 8, 12],
])('%i%% of 10 seats, rounded half up, gives bounds of %i and %i', (percent, lower, upper) => {
  const pool = { shares: 10, lendablePercent: percent, borrowingLimitPercent: percent };
  expect(poolConfig(pool).levels.at(-1)).toMatchObject({ nominal: 10, lower, upper });
});

test.each([
  [undefined, 0, 0, 245],
  [{ nominalConcurrencyShares: 55, lendablePercent: 10 }, 110, 99, 200],
])("the exempt level's shares count among all: %j", (exempt, nominal, lower, workloadLow) => {
  const { levels } = flowControlConfig({
    release,
    levels: [{ ...DEFAULT_LEVELS[0], spec: { type: 'Exempt', exempt } }],
  });
  expect(levels[0]).toMatchObject({ type: 'exempt', nominal, lower });
  expect(levels.find(({ name }) => name === 'workload-low')?.nominal).toBe(workloadLow);
});

test('schemas are in order of precedence and then name, and the last of a name stands', () => {
  const schemas = [
    ['z', 3],
    ['a', 5],
    ['c', 4],
    ['b', 4],
    ['d', 4],
    ['probes', 6],
  ] as const;
  const config = flowControlConfig({
    release,
    schemas: schemas.map(([name, matchingPrecedence]) => flowSchema(name, { matchingPrecedence })),
  });
  expect(
    config.schemas
      .slice(0, 7)
      .map(({ object }) => object.metadata.name)
      .join(),
  ).toBe('exempt,z,b,c,d,a,probes');
  expect(config.schemas.slice(0, 2).map(({ level }) => level)).toEqual([0, -1]);
});

test('with APF off there are no schemas, and a counter for each flag', () => {
  expect(flowControlConfig({ release, enabled: false })).toMatchObject({
    enabled: false,
    totalSeats: 600,
    schemas: [],
    levels: [
      { name: 'read-only', type: 'counter', nominal: 400, lower: 400, upper: 400, queues: 0 },
      { name: 'mutating', type: 'counter', nominal: 200, lower: 200, upper: 200, queues: 0 },
    ],
  });
});
