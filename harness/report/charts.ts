/** What the page's script is given to draw. */
import { group, type Block, type Content, type Layout } from '../../text/document.ts';
import { peakOf, type PlotData, type RunData, type Stretch } from '../../text/plot-data.ts';
import type { Chart, Story, Timeline } from '../result/story/types.ts';

const PALETTE_SIZE = 6;
/** A budget this many times the highest value would flatten the curve, and is only named in the legend. */
const FAR_BUDGET = 8;
const SECONDS_BEFORE = 15;
const SECONDS_AFTER = 45;

export interface Run {
  label: string;
  timeline: Timeline;
  story?: Story;
}

/** The charts of runs that stand side by side, on the same scales. */
export class ChartSet {
  /** One of each id that any of the runs has. */
  readonly charts: Chart[];

  constructor(private readonly runs: readonly Run[]) {
    const all = runs.flatMap(({ timeline }) => timeline.charts);
    this.charts = all.filter((chart, index) => all.findIndex(({ id }) => id === chart.id) === index);
  }

  private seriesOf(id: string): Chart['series'] {
    return this.runs.flatMap(
      ({ timeline }) => timeline.charts.find((chart) => chart.id === id)?.series ?? [],
    );
  }

  /** Whether this is the chart of a priority level, and if so whether requests waited there in any run. */
  queueOf({ id }: Chart): 'none' | 'idle' | 'used' {
    if (!id.startsWith('level:')) return 'none';
    return this.seriesOf(id).some(({ name, values }) => name === 'waiting requests' && values.some(Boolean))
      ? 'used'
      : 'idle';
  }

  /** For each of these charts, a row with that chart of every run. */
  rows(charts: readonly Chart[]): Content {
    return charts.map((chart) => group('sides', this.row(chart)));
  }

  private row(model: Chart): Block[] {
    const versions = this.runs.map(({ timeline }) => timeline.charts.find(({ id }) => id === model.id));
    const series = this.seriesOf(model.id);
    // A client keeps its color from the chart of retries in the chart of 429s, as far as the palette goes.
    const kin = model.id === 'throttled' ? this.seriesOf('retries') : [];
    const withKin = [...new Set([...kin, ...series].map(({ name }) => name))];
    const names = withKin.length <= PALETTE_SIZE ? withKin : [...new Set(series.map(({ name }) => name))];
    const highest = peakOf(series.map(({ values }) => peakOf(values)));
    const budgets = versions
      .map((chart) => chart?.budget?.value ?? 0)
      .filter((value) => value <= highest * FAR_BUDGET);
    const top = peakOf([highest, ...budgets]) || 1;
    return versions.map((version, run) => {
      const chart = version ?? { ...model, series: [] };
      const plot: PlotData = {
        run,
        top,
        unit: chart.unit,
        budget: chart.budget?.value,
        states: chart.states,
        series: chart.series.map(({ name, values }) => {
          const isLimit = chart.id.startsWith('level:') && name === 'limit';
          return { name, values, color: isLimit ? 'limit' : String(names.indexOf(name) % PALETTE_SIZE) };
        }),
      };
      const label = this.runs.length > 1 ? this.runs[run].label : undefined;
      return { kind: 'chart', title: chart.title, label, budgetLabel: chart.budget?.label, plot };
    });
  }

  /** A group whose charts and stories share a cursor and a zoom. */
  onOneAxis(layout: Layout, ...content: Content[]): Block {
    const timelines = this.runs.map(({ timeline }) => timeline);
    const seconds = peakOf(timelines.map(({ points, stepSeconds }) => points * stepSeconds));
    const runs = this.runs.map(({ timeline, story }): RunData => {
      const { stepSeconds, spans } = timeline;
      const violations = (story?.steps ?? [])
        .filter(({ role }) => role === 'violation')
        .map(({ at }) => ({ at, label: 'violated', role: 'bad' as const }));
      return { stepSeconds, spans, marks: [...convergenceMarks(timeline), ...violations] };
    });
    return {
      kind: 'group',
      layout,
      content,
      sharedAxis: { seconds, focus: focusOf(timelines, runs, seconds), runs },
    };
  }
}

function convergenceMarks({ healedAt, convergedAfter, convergeWithin }: Timeline): RunData['marks'] {
  if (healedAt === undefined) return [];
  if (convergedAfter !== undefined)
    return [{ at: healedAt + convergedAfter, label: 'caught up', role: 'good' }];
  return convergeWithin === undefined
    ? []
    : [{ at: healedAt + convergeWithin, label: 'deadline', role: 'bad' }];
}

/** Stragglers far below the peak do not count. */
function lastBusyPoint(series: Chart['series']): number {
  const least = peakOf(series.flatMap(({ values }) => values)) / 100;
  return Math.max(-1, ...series.map(({ values }) => values.findLastIndex((value) => (value ?? 0) > least)));
}

/** From just before the first sign of trouble until a while after the last. */
function focusOf(timelines: readonly Timeline[], runs: readonly RunData[], seconds: number): Stretch {
  const moments = [
    ...runs.flatMap(({ spans, marks }) => [
      ...spans.flatMap(({ from, to }) => [from, to]),
      ...marks.filter(({ label }) => label !== 'deadline').map(({ at }) => at),
    ]),
    ...timelines.flatMap(({ recovery }) => recovery.map(({ at }) => at)),
    ...timelines.flatMap(({ charts, stepSeconds }) =>
      charts
        .filter(({ id }) => id === 'throttled' || id === 'retries')
        .flatMap(({ series }) => lastBusyPoint(series) * stepSeconds),
    ),
  ].filter((at) => at >= 0 && at <= seconds);
  if (moments.length === 0) return { from: 0, to: seconds };
  const first = moments.reduce((a, b) => Math.min(a, b));
  return {
    from: Math.max(0, first - SECONDS_BEFORE),
    to: Math.min(seconds, peakOf(moments) + SECONDS_AFTER),
  };
}
