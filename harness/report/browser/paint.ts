/** What is drawn on a chart besides its curves: faults, marks, the budget, and lanes of states. */
import type uPlot from 'uplot';
import type { PlotData, RunData } from '../../../text/plot-data.ts';

const colors = new Map<string, string>();

/** A color of the current theme, as the style sheet has it. */
export function color(name: string): string {
  const value = colors.get(name) ?? getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
  colors.set(name, value);
  return value;
}

export function forgetColors(): void {
  colors.clear();
}

export const FONT = '11px Inter, system-ui, sans-serif';

/** Lets `draw` work in CSS pixels, from the top left of the plotting area, and no further left or right. */
function inPlot(
  plot: uPlot,
  draw: (context: CanvasRenderingContext2D, width: number, height: number) => void,
): void {
  const { ctx: context, bbox } = plot;
  const ratio = context.canvas.width / plot.width;
  context.save();
  context.beginPath();
  context.rect(bbox.left, 0, bbox.width, context.canvas.height);
  context.clip();
  context.translate(bbox.left, bbox.top);
  context.scale(ratio, ratio);
  Object.assign(context, { font: FONT, textAlign: 'left', textBaseline: 'middle', lineWidth: 1 });
  draw(context, bbox.width / ratio, bbox.height / ratio);
  context.restore();
}

function dashedLine(
  context: CanvasRenderingContext2D,
  stroke: string,
  from: [number, number],
  to: [number, number],
): void {
  context.strokeStyle = color(stroke);
  context.setLineDash([4, 3]);
  context.beginPath();
  context.moveTo(...from);
  context.lineTo(...to);
  context.stroke();
}

export function paintSpans(plot: uPlot, { spans }: RunData): void {
  inPlot(plot, (context, _, height) => {
    for (const { from, to, role } of spans) {
      const left = plot.valToPos(from, 'x');
      context.fillStyle = color(role);
      context.fillRect(left, -3, Math.max(2, plot.valToPos(to, 'x') - left), height + 3);
    }
  });
}

export function paintMarks(plot: uPlot, { spans, marks }: RunData, { budget, top }: PlotData): void {
  inPlot(plot, (context, width, height) => {
    if (budget !== undefined && budget <= top) {
      const y = plot.valToPos(budget, 'y');
      dashedLine(context, 'bad', [0, y], [width, y]);
    }
    for (const { at, role } of marks) {
      const x = plot.valToPos(at, 'x');
      dashedLine(context, role, [x, -3], [x, height]);
    }
    const labels = [
      ...spans.map(({ from, to, label, role }) => ({
        from,
        to,
        label,
        ink: role === 'fault' ? 'quiet' : 'warning',
      })),
      ...marks.map(({ at, label, role }) => ({ from: at, to: at, label, ink: role })),
    ];
    let free = 0;
    for (const { from, to, label, ink } of labels.sort((a, b) => a.from - b.from)) {
      const [left, length] = [plot.valToPos(from, 'x'), context.measureText(label).width];
      const x = Math.max(free, Math.min(left, width - length));
      // A label pushed far from its place would mislead.
      if (plot.valToPos(to, 'x') < 0 || left > width || x > Math.max(left, 0) + 50 || x + length > width + 1)
        continue;
      context.fillStyle = color(ink);
      context.fillText(label, x, -10);
      free = x + length + 8;
    }
  });
}

export function paintLanes(plot: uPlot, { stepSeconds }: RunData, { series }: PlotData): void {
  inPlot(plot, (context, _, height) => {
    const laneHeight = height / series.length;
    series.forEach(({ values }, lane) => {
      for (let from = 0, to = 1; from < values.length; from = to++) {
        while (to < values.length && values[to] === values[from]) to++;
        if (values[from] === null) continue;
        const left = plot.valToPos(from * stepSeconds, 'x');
        context.fillStyle = color(`state-${values[from]}`);
        context.fillRect(
          left,
          lane * laneHeight + 2,
          plot.valToPos(to * stepSeconds, 'x') - left,
          laneHeight - 4,
        );
      }
    });
  });
}
