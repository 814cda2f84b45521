/** The tables that every report shows, as plain text. */
import type { Result, Verdict } from '../result/result.ts';
import type { ClientOutcome, Story, Timeline } from '../result/story/types.ts';
import { duration, figure } from '../../text/words.ts';
import { budgetUsedOf, labelsOf, moment, standingOf, type Tone } from './wording.ts';

export interface Cell {
  text: string;
  tone?: Tone;
  /** An address that the report itself made, never a user's text. */
  link?: string;
}

export interface Table {
  columns: { title: string; numeric?: boolean }[];
  rows: (string | Cell)[][];
}

export function asCell(cell: string | Cell): Cell {
  return typeof cell === 'string' ? { text: cell } : cell;
}

/** The results that stand side by side: a merged report's parts, or a result and its baseline. */
export function sidesOf(result: Result): { label: string; result: Result; isBaseline: boolean }[] {
  const sides = (result.parts ?? [result]).flatMap((part) => [
    { result: part, isBaseline: false },
    ...(part.baseline ? [{ result: part.baseline, isBaseline: true }] : []),
  ]);
  const labels = labelsOf(sides.map((side) => side.result));
  return sides.map((side, index) => ({
    ...side,
    label: labels[index] + (side.isBaseline ? ' (baseline)' : ''),
  }));
}

export function verdictTable(
  result: Result,
  linkTo: (verdict: Verdict) => string | undefined = () => undefined,
): Table {
  const sides = sidesOf(result).flatMap((side) => {
    const { predictedVerdicts: verdicts } = side.result;
    if (!verdicts) return [side];
    return [
      { ...side, label: `${side.label} measured` },
      { ...side, label: `${side.label} predicted`, result: { ...side.result, verdicts } },
    ];
  });
  const severities = new Map(
    sides.flatMap((side) => side.result.verdicts.map(({ property, severity }) => [property, severity])),
  );
  const withRuns = sides.length <= 2 && result.stats.runs > 1;
  const withBudget = sides.length <= 2;
  const cellsFor = (side: Result, property: string): (string | Cell)[] => {
    const verdict = side.verdicts.find((candidate) => candidate.property === property);
    const standing = verdict && standingOf(verdict);
    return [
      standing ? { text: standing.word, tone: standing.tone, link: linkTo(verdict) } : '',
      ...(withRuns ? [verdict?.exercised ? figure(verdict.exercised) : ''] : []),
      ...(withBudget ? [verdict?.exercised ? budgetUsedOf(verdict) : ''] : []),
    ];
  };
  return {
    columns: [
      { title: 'Property' },
      { title: 'Severity' },
      ...sides.flatMap(({ label }) => [
        { title: sides.length > 1 ? label : 'Verdict' },
        ...(withRuns ? [{ title: 'Runs', numeric: true }] : []),
        ...(withBudget ? [{ title: 'Budget', numeric: true }] : []),
      ]),
    ],
    rows: [...severities]
      .sort(([, a], [, b]) => Number(a === 'should') - Number(b === 'should'))
      .map(([property, severity]) => [
        property,
        severity,
        ...sides.flatMap((side) => cellsFor(side.result, property)),
      ]),
  };
}

export function verdictLegend({ columns }: Table): string {
  const has = (name: string): boolean => columns.some(({ title, numeric }) => numeric && title === name);
  return [
    has('Runs') ? 'Runs: those that exercised the property.' : '',
    has('Budget') ? 'Budget: the most of it that was used.' : '',
  ]
    .join(' ')
    .trim();
}

const MOST_SIDE_BY_SIDE = 3;

/** The single runs that a report tells, each with what it is compared with. A few drills share their scales. */
export function singleRunsOf(result: Result): { title: string; result: Result }[] {
  const { parts } = result;
  const areComparable =
    parts?.every(({ command }) => command === 'drill') && sidesOf(result).length <= MOST_SIDE_BY_SIDE;
  const runs =
    parts && !areComparable
      ? labelsOf(parts).map((label, index) => ({ title: `What happened: ${label}`, result: parts[index] }))
      : [{ title: 'What happened', result }];
  return runs.filter((run) => storiesOf(run.result).length + timelinesOf(run.result).length > 0);
}

export function storiesOf(result: Result): { caption: string; story: Story; isBaseline: boolean }[] {
  const sides = sidesOf(result);
  return sides.flatMap(({ label, isBaseline, result: { story, name } }) =>
    story
      ? [
          {
            caption:
              isBaseline || (sides.length > 1 && label === name) ? `${label}: ${story.cast}` : story.cast,
            story,
            isBaseline,
          },
        ]
      : [],
  );
}

export interface LabeledTimeline {
  label: string;
  timeline: Timeline;
  story?: Story;
}

/** The timelines of a single run and of whatever it is compared with. */
export function timelinesOf(result: Result): LabeledTimeline[] {
  return sidesOf(result).flatMap(({ label, result: { timeline, prediction, story } }) => [
    ...(timeline ? [{ label: prediction ? `${label} measured` : label, timeline, story }] : []),
    ...(prediction ? [{ label: `${label} predicted`, timeline: prediction }] : []),
  ]);
}

/** The highest value of a chart, or of one of its series. */
function peak(id: string, unit: string, only?: string): (timeline: Timeline) => string | undefined {
  return ({ charts }) => {
    const series = charts
      .find((chart) => chart.id === id)
      ?.series.filter(({ name }) => name === (only ?? name));
    return series && figure(peakOf(series.flatMap(({ values }) => values))) + unit;
  };
}

export function peakOf(values: readonly (number | null)[]): number {
  return values.reduce<number>((most, value) => Math.max(most, value ?? 0), 0);
}

function total(field: 'throttled' | 'retries' | 'relists'): (timeline: Timeline) => string {
  return ({ clients }) => figure(clients.reduce((sum, client) => sum + client[field], 0));
}

function convergence({ healedAt, convergedAfter, clients }: Timeline): string | undefined {
  if (convergedAfter !== undefined) return duration(convergedAfter);
  return healedAt !== undefined && clients.some(({ converged }) => converged !== null) ? 'never' : undefined;
}

const KEY_FIGURES: [string, (timeline: Timeline) => string | undefined][] = [
  ['Last fault ended', ({ healedAt }) => (healedAt === undefined ? undefined : `at ${moment(healedAt)}`)],
  ['From then until all caught up', convergence],
  ['etcd requests, peak', peak('etcd-requests', '/s')],
  ['Objects scanned for clients, peak', peak('etcd-scanned', '/s', 'for clients')],
  ['etcd latency, peak', peak('etcd-latency', ' ms')],
  ['Slowest list or watch start', peak('read-latency', ' ms')],
  ['Answers of 429', total('throttled')],
  ['Retries', total('retries')],
  ['Relists', total('relists')],
  [
    'Second wave',
    ({ spans }) => {
      const wave = spans.find(({ role }) => role === 'second-wave');
      return wave ? `at ${moment(wave.from)}` : 'none';
    },
  ],
];

export function keyFigureTable(timelines: readonly LabeledTimeline[]): Table {
  return {
    columns: [
      { title: 'Measure' },
      ...timelines.map(({ label }) => ({ title: timelines.length > 1 ? label : 'Value', numeric: true })),
    ],
    rows: KEY_FIGURES.flatMap(([name, measure]) => {
      const values = timelines.map(({ timeline }) => measure(timeline));
      return values.some(Boolean) ? [[name, ...values.map((value) => value ?? 'unknown')]] : [];
    }),
  };
}

function finalState({ informers, converged }: ClientOutcome): Cell {
  if (informers === 0) return { text: '–', tone: 'neutral' };
  if (converged === null) return { text: 'unknown', tone: 'neutral' };
  return {
    text: `${figure(converged)} of ${figure(informers)}`,
    tone: converged === informers ? 'good' : 'bad',
  };
}

export function clientTable({ clients }: Timeline): Table {
  return {
    columns: [
      { title: 'Client' },
      ...['Requests', '429s', 'Retries', 'Relists', 'Exits', 'In sync'].map((title) => ({
        title,
        numeric: true,
      })),
    ],
    rows: clients.map((outcome) => [
      outcome.client,
      ...[outcome.requests, outcome.throttled, outcome.retries, outcome.relists, outcome.exits].map(figure),
      finalState(outcome),
    ]),
  };
}

export const CLIENT_LEGEND =
  'In sync: informers that ended up running, watching and holding what etcd holds.';
