/** Finds load that comes back by itself after it had died down. Times are in seconds. */
import type { Stretch } from '../../../text/plot-data.ts';

export interface Load {
  readonly stepSeconds: number;
  /** Retries and answers of 429, per second. */
  readonly trouble: readonly (number | null)[];
  readonly requests: readonly (number | null)[];
  /** The highest request rate that counts as recovered, or 0 when it is unknown. */
  readonly recoveredRate: number;
  readonly rateWindow: number;
}

const TROUBLE_WINDOW = 10;
/** As shares of the first wave's height. */
const LULL = 0.1;
const WAVE = 0.25;
/** Fewer retries a second than this are no wave, however small the first one was. */
const LEAST_WAVE = 1;

/**
 * A wave is second when a wave and a lull came before it, with no `causes` since: what follows a new
 * fault or restart is that one's first wave.
 */
export function secondWaves(load: Load, causes: readonly Stretch[]): Stretch[] {
  const { stepSeconds, recoveredRate } = load;
  const ofTrouble = returns(windowsOf(load.trouble, stepSeconds, TROUBLE_WINDOW), causes, (first) => ({
    low: first * LULL,
    high: Math.max(first * WAVE, LEAST_WAVE),
  }));
  const ofRequests = returns(windowsOf(load.requests, stepSeconds, load.rateWindow), causes, () => ({
    low: recoveredRate,
    high: recoveredRate,
  }));
  const waves: Stretch[] = [];
  for (const wave of [...ofTrouble, ...(recoveredRate > 0 ? ofRequests : [])].sort(
    (a, b) => a.from - b.from,
  )) {
    const last = waves.at(-1);
    if (last && wave.from <= last.to) last.to = Math.max(last.to, wave.to);
    else waves.push({ from: wave.from, to: wave.to });
  }
  return waves;
}

type Window = Stretch & { rate: number };

function windowsOf(rates: readonly (number | null)[], stepSeconds: number, seconds: number): Window[] {
  const width = Math.ceil(seconds / stepSeconds);
  return Array.from({ length: Math.floor(rates.length / width) }, (_, index) => ({
    from: index * width * stepSeconds,
    to: (index + 1) * width * stepSeconds,
    rate:
      rates.slice(index * width, (index + 1) * width).reduce<number>((sum, rate) => sum + (rate ?? 0), 0) /
      width,
  }));
}

function returns(
  windows: readonly Window[],
  causes: readonly Stretch[],
  thresholds: (firstHeight: number) => { low: number; high: number },
): Window[] {
  let firstHeight = 0;
  let hasLulled = false;
  return windows.filter(({ from, to, rate }) => {
    if (causes.some((cause) => cause.from < to && cause.to >= from)) hasLulled = false;
    else if (firstHeight > thresholds(firstHeight).high && rate <= thresholds(firstHeight).low)
      hasLulled = true;
    if (!hasLulled) firstHeight = Math.max(firstHeight, rate);
    return hasLulled && rate > thresholds(firstHeight).high;
  });
}
