import { expect, test } from 'vitest';
import { COMMAND_TYPES } from '../../model/commands.ts';
import { range } from '../testing/history.ts';
import { guides, SERIES_LENGTH } from './guide.ts';
import { expectInRange, richSetup } from './testing/generator-checks.ts';

const setup = richSetup();
const FULL = 400;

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

test('every fifth run is at full size', () => {
  expect(play().flatMap(({ fleet }, run) => (fleet === FULL ? run : []))).toEqual([4, 9, 14, 19, 24]);
});

test.each([
  ['came closest', { closeness: 0.9 }],
  ['used most of a budget', { budgetUsed: 0.9 }],
  ['reached a new situation', { reached: ['here'] }],
  ['was a violation', { closeness: 2, violations: [{}] }],
])('the small run that %s is carried to full size, once', (_, finding) => {
  const trials = play(secondIs(finding));
  const carried = { ...trials[1], fleet: FULL };
  expect(trials[4]).toEqual(carried);
  expect(trials.slice(5)).not.toContainEqual(carried);
});

test('what every run uses of a budget guides nothing', () => {
  expect(play(() => ({ closeness: 0.9 }))).toEqual(play());
});

test('runs build on one that came close, until the property is violated at full size', () => {
  const offspring = (findingOf) =>
    range(4).flatMap((series) => {
      const trials = play(findingOf, series);
      const parent = typesOf(trials[1]);
      return trials.slice(5).filter((trial) => parent.every((type) => typesOf(trial).includes(type)));
    }).length;
  const close = secondIs({ closeness: 0.9 });
  const violated = (trial, run) => (run === 4 ? { violations: [{}] } : close(trial, run));
  expect(offspring(close)).toBeGreaterThan(offspring(violated) + 12);
});
