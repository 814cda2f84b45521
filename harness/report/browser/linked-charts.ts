import type { PlotData, RunsData, Stretch } from '../../../text/plot-data.ts';
import { Plot } from './plot.ts';

const SHORTEST_VIEW_STEPS = 4;

/** The charts and stories of one section, with one cursor and one zoom for all of them. */
export class LinkedCharts {
  private readonly plots: Plot[];
  /** Shared with every plot, and changed in place. */
  private readonly view: Stretch;
  private readonly step: number;
  private readonly presets: Record<string, Stretch>;
  private at: number | null = null;

  constructor(
    private readonly section: HTMLElement,
    private readonly data: RunsData,
  ) {
    this.view = { ...data.focus };
    this.step = Math.min(...data.runs.map(({ stepSeconds }) => stepSeconds));
    this.presets = { focus: data.focus, all: { from: 0, to: data.seconds } };
    const events = { point: (at: number | null) => this.point(at), zoom: (view: Stretch) => this.zoom(view) };
    this.plots = this.all('.plot').map((element) => {
      const plotData: PlotData = JSON.parse(element.dataset.plot ?? '');
      const plot = new Plot(element, plotData, data.runs[plotData.run], this.view, events);
      element.addEventListener('keydown', (event) => this.onKey(event, plot));
      element.addEventListener('dblclick', () => this.zoom(this.presets.all));
      element.addEventListener('blur', () => this.point(null));
      return plot;
    });
    for (const button of this.all('[data-zoom]')) {
      button.addEventListener('click', () => this.zoom(this.presets[button.dataset.zoom ?? '']));
    }
    for (const button of this.all('.at')) {
      const at = Number(button.dataset.at);
      button.addEventListener('click', () => this.reveal(at));
      button.addEventListener('focus', () => this.point(at));
      button.addEventListener('blur', () => this.point(null));
      button.parentElement?.addEventListener('mouseenter', () => this.point(at));
      button.parentElement?.addEventListener('mouseleave', () => this.point(null));
    }
    section.addEventListener('toggle', () => this.redraw(), true);
    this.markPreset();
  }

  redraw(): void {
    for (const plot of this.plots) plot.draw();
  }

  private all(selector: string, within: Element = this.section): HTMLElement[] {
    return [...within.querySelectorAll<HTMLElement>(selector)];
  }

  private point(at: number | null): void {
    this.at = at;
    for (const plot of this.plots) plot.showCursor(at);
    this.all('.time')[0].textContent = at === null ? '' : `at ${at.toFixed(1)} s`;
    for (const story of this.all('.story')) {
      const steps = this.all('.at', story);
      const current = steps.findLast((step) => at !== null && Number(step.dataset.at) <= at);
      for (const step of steps)
        step.parentElement?.classList.toggle('current', step.dataset.at === current?.dataset.at);
    }
  }

  /** Puts the cursor at a moment, and moves the view if that is outside it. */
  private reveal(at: number): void {
    const { from, to } = this.view;
    if (at < from || at > to) this.zoom({ from: at - (to - from) / 2, to: at + (to - from) / 2 });
    this.point(at);
  }

  private zoom({ from, to }: Stretch): void {
    const { seconds } = this.data;
    const length = Math.min(Math.max(to - from, SHORTEST_VIEW_STEPS * this.step), seconds);
    this.view.from = Math.min(Math.max(from, 0), seconds - length);
    this.view.to = this.view.from + length;
    this.markPreset();
    this.redraw();
    this.point(this.at);
  }

  private markPreset(): void {
    for (const button of this.all('[data-zoom]')) {
      const { from, to } = this.presets[button.dataset.zoom ?? ''];
      const isShown = Math.abs(from - this.view.from) + Math.abs(to - this.view.to) < 0.001;
      button.setAttribute('aria-pressed', String(isShown));
    }
  }

  private onKey(event: KeyboardEvent, plot: Plot): void {
    const { from, to } = this.view;
    const at = this.at ?? Math.ceil(from / this.step) * this.step;
    const stride = this.step * (event.shiftKey ? 10 : 1);
    const moveTo = (moment: number): void => {
      const within = Math.min(Math.max(moment, 0), this.data.seconds - this.step);
      this.reveal(within);
      announce(`${within.toFixed(1)} s: ${plot.describe(within)}`);
    };
    const scale = (factor: number): void =>
      this.zoom({ from: at - (at - from) * factor, to: at + (to - at) * factor });
    const actions: Record<string, (() => void) | undefined> = {
      ArrowLeft: () => moveTo(at - stride),
      ArrowRight: () => moveTo(at + stride),
      Home: () => moveTo(0),
      End: () => moveTo(Infinity),
      '+': () => scale(0.5),
      '=': () => scale(0.5),
      '-': () => scale(2),
      Escape: () => this.zoom(this.presets.focus),
    };
    const action = actions[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  }
}

function announce(text: string): void {
  document.getElementById('announcer')?.replaceChildren(text);
}
