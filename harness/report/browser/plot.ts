import uPlot from 'uplot';
import { compact, type PlotData, type RunData, type Stretch, withUnit } from '../../../text/plot-data.ts';
import { color, FONT, paintLanes, paintMarks, paintSpans } from './paint.ts';

const CURVE_HEIGHT = 140;
const LANE_HEIGHT = 20;
const AXES_HEIGHT = 44;
const TIME_STEPS = [1, 2, 5, 10, 20, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600, 86400, 864000, 8640000];

export interface PlotEvents {
  /** The pointer is over this moment, or with null has left. */
  point(at: number | null): void;
  zoom(view: Stretch): void;
}

/** One chart. It is drawn once it has a width, so those that are folded away cost nothing. */
export class Plot {
  private chart?: uPlot;
  private readonly cursor = document.createElement('div');
  private readonly readings: { element: Element; idle: string }[];

  constructor(
    readonly element: HTMLElement,
    private readonly data: PlotData,
    private readonly run: RunData,
    private readonly view: Stretch,
    private readonly events: PlotEvents,
  ) {
    this.cursor.className = 'cursor';
    this.cursor.hidden = true;
    this.readings = [...(element.parentElement?.querySelectorAll('.reading') ?? [])].map((reading) => ({
      element: reading,
      idle: reading.textContent,
    }));
    element.style.height = `${data.states ? AXES_HEIGHT + LANE_HEIGHT * Math.max(data.series.length, 1) : CURVE_HEIGHT}px`;
    new ResizeObserver(() => this.draw()).observe(element);
  }

  /** Draws it again, for the current width, zoom and theme. */
  draw(): void {
    const { clientWidth: width, clientHeight: height } = this.element;
    if (width === 0 || this.element.closest('details:not([open])')) return;
    const chart = (this.chart ??= this.create(width, height));
    chart.batch(() => {
      chart.setSize({ width, height });
      chart.setScale('x', { min: this.view.from, max: this.view.to });
    });
  }

  showCursor(at: number | null): void {
    const { from, to } = this.view;
    this.cursor.hidden = at === null || at < from || at > to;
    if (at !== null) this.cursor.style.left = `${((at - from) / (to - from)) * 100}%`;
    this.readings.forEach(({ element, idle }, index) => {
      element.textContent = at === null ? idle : this.readingOf(index, at);
    });
  }

  describe(at: number): string {
    return this.data.series.map(({ name }, index) => `${name} ${this.readingOf(index, at)}`).join(', ');
  }

  private readingOf(index: number, at: number): string {
    const { series, states, unit } = this.data;
    const value = series[index].values[Math.floor(at / this.run.stepSeconds)] ?? null;
    if (value === null) return '–';
    return states ? states[value] : withUnit(value, unit);
  }

  private create(width: number, height: number): uPlot {
    const { data, run, events } = this;
    const curves =
      data.states || data.series.length === 0 ? [{ color: '0', values: [null] }] : lowestFirst(data.series);
    // A value holds for its whole step, so the last one is drawn to the end of it.
    const columns = curves.map(({ values }) => [...values, values.at(-1) ?? null]);
    const times = columns[0].map((_, point) => point * run.stepSeconds);
    const options: uPlot.Options = {
      width,
      height,
      padding: [20, 14, 0, 0],
      legend: { show: false },
      cursor: {
        x: false,
        y: false,
        points: { show: false },
        drag: { setScale: false, dist: 4 },
        bind: { dblclick: () => null },
      },
      scales: { x: { time: false, auto: false }, y: { range: [0, data.top * 1.06] } },
      axes: [timeAxis(), data.states ? laneAxis(data) : valueAxis(data)],
      series: [{}, ...curves.map((curve) => curveOf(curve.color))],
      hooks: {
        drawClear: [(chart) => paintSpans(chart, run)],
        draw: [
          (chart) => {
            if (data.states) paintLanes(chart, run, data);
            paintMarks(chart, run, data);
          },
        ],
        setSelect: [
          (chart) => {
            const { left, width: selected } = chart.select;
            if (selected > 0)
              events.zoom({ from: chart.posToVal(left, 'x'), to: chart.posToVal(left + selected, 'x') });
            chart.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
          },
        ],
      },
    };
    const chart = new uPlot(options, [times, ...columns], this.element);
    chart.over.append(this.cursor);
    const follow = ({ clientX }: PointerEvent): void =>
      events.point(chart.posToVal(clientX - chart.over.getBoundingClientRect().left, 'x'));
    chart.over.addEventListener('pointermove', follow);
    chart.over.addEventListener('pointerdown', follow);
    chart.over.addEventListener('mouseleave', () => events.point(null));
    return chart;
  }
}

/** So that no curve that is mostly zero is drawn over the one that matters. */
function lowestFirst(series: PlotData['series']): PlotData['series'] {
  const area = ({ values }: PlotData['series'][number]): number =>
    values.reduce<number>((sum, value) => sum + (value ?? 0), 0);
  return [...series].sort((a, b) => area(a) - area(b));
}

function curveOf(name: string): uPlot.Series {
  const isLimit = name === 'limit';
  return {
    stroke: () => color(`series-${name}`),
    fill: isLimit ? undefined : () => `${color(`series-${name}`)}22`,
    dash: isLimit ? [4, 3] : undefined,
    width: isLimit ? 1 : 1.5,
    paths: uPlot.paths.stepped?.({ align: 1 }),
    points: { show: false },
  };
}

const AXIS: uPlot.Axis = { font: FONT, stroke: () => color('quiet'), ticks: { show: false }, gap: 4 };
const VALUE_AXIS: uPlot.Axis = { ...AXIS, size: 72 };

function timeAxis(): uPlot.Axis {
  return {
    ...AXIS,
    size: 24,
    space: 64,
    incrs: TIME_STEPS,
    grid: { show: false },
    values: (_, ticks) => ticks.map((at) => `${at} s`),
  };
}

function valueAxis({ unit }: PlotData): uPlot.Axis {
  return {
    ...VALUE_AXIS,
    space: 24,
    grid: { stroke: () => color('line'), width: 1 },
    incrs: unit === 'MiB' ? Array.from({ length: 30 }, (_, power) => 2 ** (power - 4)) : undefined,
    values: (_, ticks) =>
      ticks.map((value) => (value === 0 || unit === 'copies' ? compact(value) : withUnit(value, unit))),
  };
}

function laneAxis({ series, top }: PlotData): uPlot.Axis {
  return {
    ...VALUE_AXIS,
    grid: { show: false },
    space: 1,
    splits: () => series.map((_, lane) => top * 1.06 * (1 - (lane + 0.5) / series.length)),
    values: () => series.map(({ name }) => name),
  };
}
