import { expect, test } from 'vitest';
import { COMMAND_TYPES } from '../../model/commands.ts';
import { range } from '../testing/history.ts';
import { guides, SERIES_LENGTH } from './guide.ts';
import { expectInRange, richSetup } from './testing/generator-checks.ts';

const setup = richSetup();

/** `findingOf` stands in for the model and one property. */
function play(findingOf = () => ({}), series = 0, guideOf = guides(setup, COMMAND_TYPES, 1)) {
  const guide = guideOf(series);
  return range(SERIES_LENGTH).map((run) => {
    const trial = guide.next();
    guide.learn(trial, [{ exercised: true, violations: [], ...findingOf(trial, run) }]);
    return trial;
  });
}

const secondIs = (finding) => (_, run) => (run === 1 ? finding : {});
const typesOf = ({ commands }) => commands.map(({ type }) => type);

test('a series depends on the seed and its number, and not on the series before it', () => {
  const close = secondIs({ closeness: 0.9 });
  const shared = guides(setup, COMMAND_TYPES, 1);
  const first = play(close, 0, shared);
  expect(play(close, 1, shared)).toEqual(play(close, 1));
  expect(play(close, 1)).not.toEqual(first);
  expect(play(close, 0, guides(setup, COMMAND_TYPES, 2))).not.toEqual(first);
  first.flatMap(({ commands }) => commands).forEach(expectInRange);
});

test('what every run uses of a budget guides nothing', () => {
  expect(play(() => ({ closeness: 0.9 }))).toEqual(play());
});

const offspring = (findingOf, seriesCount = 4) =>
  range(seriesCount).flatMap((series) => {
    const trials = play(findingOf, series);
    const parent = typesOf(trials[1]);
    return trials.slice(2).filter((trial) => parent.every((type) => typesOf(trial).includes(type)));
  }).length;

test.each([
  ['came close', { closeness: 0.9 }],
  ['used most of a budget', { budgetUsed: 0.9 }],
  ['reached a new situation', { reached: ['here'] }],
])('runs build on one that %s', (_, finding) => {
  expect(offspring(secondIs(finding))).toBeGreaterThan(offspring() + 3);
});

test('but not once the property is violated', () => {
  const close = secondIs({ closeness: 0.9 });
  const violated = (trial, run) => (run === 4 ? { violations: [{}] } : close(trial, run));
  expect(offspring(close, 12)).toBeGreaterThan(offspring(violated, 12) + 3 * 12);
});

test('a fault that is no stream of requests is often at its strongest', () => {
  const guideOf = guides(setup, ['write-burst'], 1);
  const bursts = play(undefined, 0, guideOf).flatMap(({ commands }) =>
    commands.filter(({ type }) => type === 'write-burst'),
  );
  const most = Math.max(...bursts.map(({ writes }) => writes));
  const largest = bursts.filter(({ writes }) => writes === most);
  expect(largest.length).toBeGreaterThan(bursts.length / 3);
  // Spread over more time, it would be weaker.
  expect(largest.map(({ seconds }) => seconds)).toContain(1);
});

test('a fault is met at once, soon and late within one series', () => {
  const guideOf = guides(setup, ['partition', 'restart-clients'], 1);
  const waits = play(undefined, 0, guideOf).flatMap(({ commands }) =>
    commands.flatMap((first, place) => {
      const [second, third] = commands.slice(place + 1);
      if (first.server === undefined) return [];
      if (second?.type === 'restart-clients') return 'at once';
      return second?.type === 'wait' && third?.type === 'restart-clients'
        ? second.seconds <= 2
          ? 'soon'
          : 'late'
        : [];
    }),
  );
  expect(new Set(waits)).toEqual(new Set(['at once', 'soon', 'late']));
});
