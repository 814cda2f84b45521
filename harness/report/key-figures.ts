/** The figures by which runs are compared. */
import { facts, moment, numeric, table, type Content } from '../../text/document.ts';
import { peakOf } from '../../text/plot-data.ts';
import { duration, figure } from '../../text/words.ts';
import type { Timeline } from '../result/story/types.ts';
import type { Run } from './charts.ts';
import { memoryParts, processorUse, withError } from './usage.ts';

/** The highest value of a chart, or of one of its series. */
function peak(id: string, unit: string, only?: string): (timeline: Timeline) => string | undefined {
  return ({ charts }) => {
    const series = charts
      .find((chart) => chart.id === id)
      ?.series.filter(({ name }) => name === (only ?? name));
    return series && figure(peakOf(series.flatMap(({ values }) => values))) + unit;
  };
}

function lastConnections({ charts }: Timeline): string | undefined {
  return charts
    .find(({ id }) => id === 'connections')
    ?.series.map(({ values }) => figure(values.findLast((value) => value !== null) ?? 0))
    .join(' / ');
}

function total(field: 'throttled' | 'retries' | 'relists'): (timeline: Timeline) => string {
  return ({ clients }) => figure(clients.reduce((sum, client) => sum + client[field], 0));
}

export function convergenceOf({ healedAt, convergedAfter, clients }: Timeline): string | undefined {
  if (convergedAfter !== undefined) return duration(convergedAfter);
  return healedAt !== undefined && clients.some(({ converged }) => converged !== null) ? 'never' : undefined;
}

const KEY_FIGURES: [string, (timeline: Timeline) => string | undefined][] = [
  ['Last fault ended', ({ healedAt }) => (healedAt === undefined ? undefined : `at ${moment(healedAt)}`)],
  ['From then until all caught up', convergenceOf],
  ['etcd requests, peak', peak('etcd-requests', '/s')],
  ['Objects scanned for clients, peak', peak('etcd-scanned', '/s', 'for clients')],
  ['etcd latency, peak', peak('etcd-latency', ' ms')],
  [
    'Apiserver memory, peak',
    (timeline) => {
      const highest = peak('memory', ' MiB')(timeline);
      return highest && withError(highest, 'memory', timeline.usage);
    },
  ],
  ['Apiserver processor time', ({ usage }) => usage && processorUse(usage)],
  ['Connections by apiserver, at the end', lastConnections],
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

export function keyFigures(runs: readonly Run[]): Content {
  const rows = KEY_FIGURES.flatMap(([name, measure]) => {
    const values = runs.map(({ timeline }) => measure(timeline));
    return values.some(Boolean) ? [[name, ...values.map((value) => value ?? 'unknown')]] : [];
  });
  const titles = runs.length > 1 ? runs.map(({ label }) => label) : ['Value'];
  return [
    table(['Measure', ...numeric(...titles)], rows, { asTiles: true }),
    facts(
      runs.map(({ label, timeline }) => [
        `Peak memory${runs.length > 1 ? `, ${label}` : ''}`,
        memoryParts(timeline.usage),
      ]),
    ),
  ];
}
