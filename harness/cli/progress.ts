const REDRAW_MILLISECONDS = 100;
const BAR_WIDTH = 24;
const CLEAR_LINE = '\r\u001b[K';

export interface ProgressBar {
  /** `share` runs from 0 to 1. */
  update(share: number, label: string): void;
  /** Clears the line. Call it before printing anything else. */
  stop(): void;
}

type Terminal = Pick<NodeJS.WriteStream, 'isTTY' | 'columns'> & { write(text: string): unknown };

/** A bar on standard error. It draws nothing unless that is a terminal. */
export function startProgress(terminal: Terminal = process.stderr): ProgressBar {
  let drawnAt = -Infinity;
  return {
    update(share, label) {
      if (!terminal.isTTY || performance.now() - drawnAt < REDRAW_MILLISECONDS) return;
      drawnAt = performance.now();
      const done = Math.min(Math.max(share, 0), 1);
      const bar = '█'.repeat(Math.round(done * BAR_WIDTH)).padEnd(BAR_WIDTH, '░');
      const percent = String(Math.floor(done * 100)).padStart(3);
      const line = `${bar} ${percent}%  ${label.replace(/\p{Cc}/gu, ' ')}`;
      // A line that wraps could not be drawn over.
      terminal.write(CLEAR_LINE + line.slice(0, (terminal.columns || 80) - 1));
    },
    stop() {
      if (drawnAt > -Infinity) terminal.write(CLEAR_LINE);
      drawnAt = -Infinity;
    },
  };
}
