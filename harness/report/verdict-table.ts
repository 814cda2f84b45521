import { numeric, table, type Cell, type Content } from '../../text/document.ts';
import { figure } from '../../text/words.ts';
import type { Result, Verdict } from '../result/result.ts';
import { budgetUsedOf, countsFullSize, sidesOf, standingOf } from './wording.ts';

/** The columns of figures that follow each verdict. */
const RUNS = {
  title: 'Runs',
  legend: 'those that exercised the property',
  of: ({ exercised }: Verdict): string => figure(exercised),
};
const FULL_SIZE_RUNS = { ...RUNS, legend: 'those at full size that exercised the property' };
const BUDGET = { title: 'Budget', legend: 'the most of it that was used', of: budgetUsedOf };

/** `ids` has the section that tells each violation. */
export function verdictTable(result: Result, ids: ReadonlyMap<Verdict, string>): Content {
  const sides = sidesOf(result).flatMap(({ label, result: { verdicts, predictedVerdicts } }) =>
    predictedVerdicts
      ? [
          { label: `${label} measured`, verdicts },
          { label: `${label} predicted`, verdicts: predictedVerdicts },
        ]
      : [{ label, verdicts }],
  );
  const runs = countsFullSize(result) ? FULL_SIZE_RUNS : RUNS;
  const figures = sides.length > 2 ? [] : [...(result.stats.runs > 1 ? [runs] : []), BUDGET];
  const cellsOf = (verdict: Verdict | undefined): Cell[] => {
    const standing = verdict && standingOf(verdict);
    return [
      standing ? { text: standing.word, tone: standing.tone, target: ids.get(verdict) } : '',
      ...figures.map(({ of }) => (verdict?.exercised ? of(verdict) : '')),
    ];
  };
  const severities = new Map(
    sides.flatMap(({ verdicts }) => verdicts.map(({ property, severity }) => [property, severity])),
  );
  const rows = [...severities]
    .sort(([, a], [, b]) => Number(a === 'should') - Number(b === 'should'))
    .map(([name, severity]) => [
      name,
      severity,
      ...sides.flatMap(({ verdicts }) => cellsOf(verdicts.find(({ property }) => property === name))),
    ]);
  const titles = sides.flatMap(({ label }) => [
    sides.length > 1 ? label : 'Verdict',
    ...numeric(...figures.map(({ title }) => title)),
  ]);
  const legend = figures.map(({ title, legend }) => `${title}: ${legend}.`).join(' ');
  return table(['Property', 'Severity', ...titles], rows, { name: 'Verdicts', legend });
}
