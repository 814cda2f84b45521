import { expect, test } from 'vitest';
import { playApfEpisode } from '../conformance/apf-episode.ts';
import { ModelEpisode } from '../conformance/cache-episode.ts';
import { cacheStep } from '../conformance/cache-steps.ts';
import { checkRow } from '../conformance/verify.ts';
import { generateEpisode } from './cache-commands.ts';
import { generateFlow } from './flow-commands.ts';
import { generateQueuing } from './queuing-commands.ts';
import { generateTimed } from './timed-commands.ts';

const SETTINGS = { kubernetes: '1.34', etcdCapable: true, featureGates: {}, cached: true, detailed: true };
const SEEDS = Array.from({ length: 12 }, (_, seed) => seed);

test('the seed decides the steps', () => {
  expect(generateEpisode(SETTINGS, 1, 0)).toEqual(generateEpisode(SETTINGS, 1, 0));
  expect(generateEpisode(SETTINGS, 1, 0)).not.toEqual(generateEpisode(SETTINGS, 2, 0));
  expect(generateFlow(1)).toEqual(generateFlow(1));
  expect(generateFlow(1)).not.toEqual(generateFlow(2));
});

test('each episode compares 20 steps or more, and together they reach every fault and answer', () => {
  const reached = new Set();
  for (const seed of SEEDS) {
    const model = new ModelEpisode(SETTINGS);
    const steps = generateEpisode(SETTINGS, seed, 1);
    const outcomes = steps
      .map((step) => model.take(cacheStep.parse(step)))
      .filter((outcome) => outcome !== null);
    expect(outcomes.length).toBeGreaterThanOrEqual(20);
    expect(steps.filter(({ op }) => op === 'restart').length).toBeLessThanOrEqual(1);
    for (const { op } of steps) reached.add(op);
    for (const { status, source } of outcomes) reached.add(status).add(source);
  }
  expect([...reached]).toEqual(
    expect.arrayContaining([
      ...['update', 'delete', 'holdFill', 'releaseFill', 'stallFeed', 'cutFeed', 'restart', 'compact'],
      ...[200, 404, 410, 422, 429, 504, 'cache', 'etcd'],
    ]),
  );
});

test('generated requests land in generated schemas, in default ones, and in none', () => {
  const schemas = SEEDS.slice(0, 4)
    .flatMap((seed) => generateFlow(seed))
    .map((input) => checkRow({ kind: 'apf-classify', kubernetes: '1.34', input, observed: {} }))
    .map((outcome) => (typeof outcome === 'string' ? outcome : outcome[1].observed));
  expect(schemas).toEqual(
    expect.arrayContaining([null, 'global-default', expect.stringMatching(/^(apples|yams)$/)]),
  );
});

test('generated requests wait, and are refused for each reason', () => {
  const outcomes = SEEDS.map((seed) => generateQueuing('1.37', seed)).map(({ objectsOf, steps }) =>
    playApfEpisode('1.37', { objects: objectsOf(0), steps }),
  );
  expect(outcomes.flatMap(({ impossibleSteps }) => impossibleSteps ?? [])).toEqual([]);
  expect(outcomes.flatMap(({ reasons }) => Object.keys(reasons))).toEqual(
    expect.arrayContaining(['queue-full', 'concurrency-limit', 'time-out']),
  );
});

test('timed episodes reach a grown Retry-After, a dear list, and both kinds of bookmark', () => {
  const outcomes = SEEDS.flatMap((seed) =>
    ['start', 'bookmarks'].flatMap((about) => {
      const model = new ModelEpisode({ ...SETTINGS, kubernetes: '1.37', detailed: false });
      return generateTimed(about, seed).map((step) => model.take(cacheStep.parse(step)));
    }),
  );
  expect(outcomes.some((outcome) => outcome?.seats > 1)).toBe(true);
  for (const reached of [
    { retryAfter: 4 },
    { bookmark: true, stream: 'open' },
    { bookmark: true, stream: 'closed' },
  ])
    expect(outcomes).toContainEqual(expect.objectContaining(reached));
});
