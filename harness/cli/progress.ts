import { duration } from '../../text/words.ts';

const REDRAW_MILLISECONDS = 100;
const LOG_MILLISECONDS = 30_000;
const BAR_WIDTH = 24;
const CLEAR_LINE = '\r\u001b[K';
/** Before this much is done, an estimate says little. */
const TELLING_SHARE = 0.05;

export interface ProgressBar {
  /** `share` runs from 0 to 1. When it falls, another task has begun. */
  update(share: number, label: string): void;
  /** Clears the line. Call it before printing anything else. */
  stop(): void;
}

type Terminal = Pick<NodeJS.WriteStream, 'isTTY' | 'columns'> & { write(text: string): unknown };

/** A bar on standard error or, where that is no terminal, a line now and then. */
export function startProgress(terminal: Terminal = process.stderr): ProgressBar {
  let shownAt = terminal.isTTY ? -Infinity : performance.now();
  let task = { since: performance.now(), done: 0 };
  return {
    update(share, label) {
      const now = performance.now();
      const done = Math.min(Math.max(share, 0), 1);
      task = { since: done < task.done ? now : task.since, done };
      if (now - shownAt < (terminal.isTTY ? REDRAW_MILLISECONDS : LOG_MILLISECONDS)) return;
      shownAt = now;
      const left = Math.round(((now - task.since) * (1 - done)) / done / 1000);
      const estimate = done >= TELLING_SHARE && left > 0 ? `about ${duration(left)} left, ` : '';
      const text = `${String(Math.floor(done * 100)).padStart(3)}%  ${estimate}${label.replace(/\p{Cc}/gu, ' ')}`;
      const bar = '█'.repeat(Math.round(done * BAR_WIDTH)).padEnd(BAR_WIDTH, '░');
      // A line that wraps could not be drawn over.
      terminal.write(
        terminal.isTTY ? CLEAR_LINE + `${bar} ${text}`.slice(0, (terminal.columns || 80) - 1) : `${text}\n`,
      );
    },
    stop() {
      if (!terminal.isTTY || shownAt === -Infinity) return;
      terminal.write(CLEAR_LINE);
      shownAt = -Infinity;
    },
  };
}
