/** The frames and legends of charts. The page's script draws into them. */
import type { Chart, Timeline } from '../../result/story/types.ts';
import { type LabeledTimeline, peakOf } from '../tables.ts';
import { type Content, jsonScript, type Markup, markup } from './markup.ts';
import { type PlotData, type RunData, type RunsData, type Stretch, withUnit } from './plot-data.ts';

const PALETTE_SIZE = 6;
/** A budget this many times the highest value would flatten the curve, and is only named in the legend. */
const FAR_BUDGET = 8;
const SECONDS_BEFORE = 15;
const SECONDS_AFTER = 45;

/** The charts of runs that stand side by side, on the same scales. */
export class ChartSet {
  /** One of each id that any of the runs has. */
  readonly charts: Chart[];
  private readonly plots: PlotData[] = [];

  constructor(private readonly runs: readonly LabeledTimeline[]) {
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

  /** One chart of every run. */
  row(model: Chart): Markup {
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
    const figures = versions.map((version, run) => {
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
      return this.figure(chart, plot, this.runs.length > 1 ? this.runs[run].label : undefined);
    });
    return markup`<div class="sides">${figures}</div>`;
  }

  private figure({ title, budget }: Chart, plot: PlotData, label: string | undefined): Markup {
    const key = (className: string, name: string, value: Content = ''): Markup =>
      markup`<li><i class="swatch ${className}"></i>${name} ${value}</li>`;
    const legend = plot.states?.map((state, index) => key(`state-${index}`, state)) ?? [
      ...plot.series.map(({ name, color, values }) =>
        key(
          `series-${color}`,
          name,
          markup`<b class="reading">peak ${withUnit(peakOf(values), plot.unit)}</b>`,
        ),
      ),
      budget && key('budget', budget.label, markup`<b>${withUnit(budget.value, plot.unit)}</b>`),
    ];
    const name = label ? `${title}, ${label}` : title;
    return markup`<figure>
      <figcaption>${title}${label && markup` <span class="tag">${label}</span>`}</figcaption>
      <div class="plot" data-plot="${this.plots.push(plot) - 1}" tabindex="0" role="img" aria-label="Chart: ${name}"></div>
      <ul class="legend">${plot.series.length > 0 ? legend : markup`<li>None observed.</li>`}</ul>
    </figure>`;
  }

  controls(): Markup {
    return markup`<div class="controls scripted">
      <span class="segments"><button type="button" data-zoom="focus">Disturbance</button><button type="button" data-zoom="all">Whole run</button></span>
      <output class="time" aria-live="off"></output>
      <span class="hint">Drag to zoom. Keys on a chart: ← → + −</span>
    </div>`;
  }

  /** Call this after the last `row`. */
  data(): Markup {
    const timelines = this.runs.map(({ timeline }) => timeline);
    const seconds = peakOf(timelines.map(({ points, stepSeconds }) => points * stepSeconds));
    const runs = this.runs.map(({ timeline, story }): RunData => {
      const { stepSeconds, spans } = timeline;
      const violations = (story?.steps ?? [])
        .filter(({ role }) => role === 'violation')
        .map(({ at }) => ({ at, label: 'violated', role: 'bad' as const }));
      return { stepSeconds, spans, marks: [...convergenceMarks(timeline), ...violations] };
    });
    const data: RunsData = { seconds, focus: focusOf(timelines, runs, seconds), runs, plots: this.plots };
    return jsonScript(data);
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
