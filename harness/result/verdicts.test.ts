import { expect, test } from 'vitest';
import { failures } from './judgment.ts';
import { selectProperties } from '../search/select.ts';
import { startTally, verdictsOfRun } from './verdicts.ts';

const property = { name: 'p', severity: 'must', statement: 'It holds.', needs: [], situations: ['a', 'b'] };
const by = (offender, measured) => ({
  at: 0,
  offender,
  measured,
  budget: 10,
  unit: 'x',
  reason: `${offender} ${measured}`,
});
const broken = (...violations) => ({ exercised: true, violations });

function verdictOf(findings, accepted = []) {
  const tally = startTally(property, accepted);
  for (const finding of findings) tally.add(finding, true);
  return tally.verdict();
}

test('a property that held has its margin and what no run reached', () => {
  const findings = [
    { exercised: true, violations: [], budgetUsed: 0.7, reached: ['a'] },
    { exercised: true, violations: [], budgetUsed: 0.2 },
    { exercised: false, violations: [] },
  ];
  expect(verdictOf(findings)).toMatchObject({
    status: 'held',
    exercised: 2,
    budgetUsed: 0.7,
    unreached: ['b'],
  });
  expect(verdictOf(findings.slice(2))).toMatchObject({ status: 'not-exercised', exercised: 0 });
});

test('every offender and the worst overshoot are kept, in whatever order runs come', () => {
  const findings = [broken(by('z', 30)), broken(by('a', 11), by('m', 30)), broken(by('a', 12))];
  expect(verdictOf(findings)).toMatchObject({
    status: 'violated',
    offenders: ['a', 'm', 'z'],
    worst: { reason: 'm 30' },
  });
  expect(verdictOf(findings.toReversed())).toEqual(verdictOf(findings));
});

test('each promise that broke in any run is named once', () => {
  const of = (check) => broken({ ...by('a', 11), check });
  expect(verdictOf([of('y'), of('x'), of('y')]).checks).toEqual(['x', 'y']);
  expect(verdictOf([broken(by('a', 11))])).not.toHaveProperty('checks');
});

test('an accepted offender does not hide another', () => {
  const accepted = [
    { property: 'p', client: 'known', reason: 'being fixed' },
    { property: 'other', reason: 'beside the point' },
  ];
  expect(verdictOf([broken(by('known', 99))], accepted)).toMatchObject({
    status: 'violated',
    accepted: 'being fixed',
  });
  const both = verdictOf([broken(by('known', 99), by('new', 11))], accepted);
  expect(both).toMatchObject({ offenders: ['known', 'new'], reason: 'new 11' });
  expect(both).not.toHaveProperty('accepted');
});

test('a run that did not finish can violate, but never hold', () => {
  const statuses = verdictsOfRun([property, property], [broken(), broken(by('a', 11))], { finished: false });
  expect(statuses.map(({ status }) => status)).toEqual(['not-exercised', 'violated']);
});

test.each([
  [{}, ['must']],
  [{ strict: true }, ['must', 'should']],
  [{ named: ['should', 'idle', 'accepted', 'fine'] }, ['must', 'should', 'idle']],
])('what fails under %j', (demands, expected) => {
  const verdicts = [
    { property: 'must', severity: 'must', status: 'violated' },
    { property: 'should', severity: 'should', status: 'violated' },
    { property: 'accepted', severity: 'must', status: 'violated', accepted: 'known' },
    { property: 'idle', severity: 'must', status: 'not-exercised' },
    { property: 'fine', severity: 'must', status: 'held' },
  ];
  expect(failures({ verdicts }, demands).map((verdict) => verdict.property)).toEqual(expected);
});

test('a misspelled property is refused with a suggestion', () => {
  expect(() => selectProperties(['bounded-etcd-lod'])).toThrow('did you mean "bounded-etcd-load"?');
});
