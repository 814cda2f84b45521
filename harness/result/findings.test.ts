import { expect, test } from 'vitest';
import { held, resultOf, violated } from '../report/testing/results.ts';
import { changesAgainst, findingsOf } from './findings.ts';

const grouped = (...verdicts) =>
  findingsOf({ verdicts }).map(({ lead, consequences }) =>
    [lead, ...consequences].map(({ property }) => property).join(' '),
  );

test('a chain of causes is one finding, led by the deepest', () => {
  expect(
    grouped(violated('c', { cause: 'b' }), violated('b', { cause: 'a' }), violated('a'), held('d')),
  ).toEqual(['a c b']);
});

test('no violation is lost to a cause that held, is accepted or goes in a circle', () => {
  expect(grouped(held('a'), violated('b', { cause: 'a' }))).toEqual(['b']);
  expect(grouped(violated('a', { accepted: 'known' }), violated('b', { cause: 'a' }))).toEqual(['b', 'a']);
  const circle = [
    violated('a', { cause: 'b' }),
    violated('b', { cause: 'a' }),
    violated('c', { cause: 'a' }),
  ];
  expect(
    grouped(...circle)
      .join(' ')
      .split(' ')
      .sort(),
  ).toEqual(['a', 'b', 'c']);
});

test('what fails a must comes first, be it through a consequence, and then the likeliest', () => {
  expect(
    grouped(
      violated('polite', { severity: 'should', likelihood: 'routine' }),
      violated('rare', { likelihood: 'extreme' }),
      violated('root', { severity: 'should', likelihood: 'unlucky' }),
      violated('harm', { cause: 'root' }),
    ),
  ).toEqual(['root harm', 'rare', 'polite']);
});

test('against a baseline, a new violation is worse, and only what held is better', () => {
  const idle = (name) => held(name, { status: 'not-exercised', exercised: 0 });
  const now = resultOf([
    violated('broke'),
    violated('new'),
    violated('same'),
    held('mended'),
    idle('unseen'),
  ]);
  const before = [held('broke'), idle('new'), violated('same'), violated('mended'), violated('unseen')];
  expect(changesAgainst(now, resultOf(before))).toEqual({ worse: ['broke', 'new'], better: ['mended'] });
  expect(changesAgainst(now, resultOf(before, { complete: false })).worse).toEqual(['broke']);
});

test('a violation that stays is better without one of its offenders, and worse with a new one', () => {
  const by = (...offenders) => resultOf([violated('fair', { offenders })]);
  expect(changesAgainst(by('outsider'), by('ci'))).toEqual({ worse: [], better: ['fair (no longer by ci)'] });
  expect(changesAgainst(by('ci', 'agent'), by('ci'))).toEqual({ worse: ['fair (now by agent)'], better: [] });
});
