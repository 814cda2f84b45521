/** Turns measured waits, which the machine's noise only ever lengthens, into a fixed wait or a backoff. */
import { MILLISECOND, type Micros } from '../../../../model/kernel/units.ts';

export interface Backoff {
  readonly steps: Micros[];
  /** Null when there were too few waits to tell. */
  readonly jitter: number | null;
}

/** A shorter wait is taken for none, and a smaller spread for no jitter. */
const NOISE = 150 * MILLISECOND;
/** At a wait this long, a tenth more would show. */
const SHOWS_JITTER = 10 * NOISE;
/** The most that a profile can say. */
const MOST_JITTER = 10;
/** A fleet spreads out in its first waits, and a jitter of fixed length is a smaller share of later ones. */
const EARLY_STEPS = 3;
const SAMPLES_FOR_JITTER = 4;

export function median(values: readonly number[]): number {
  return values.toSorted((one, other) => one - other)[Math.floor((values.length - 1) / 2)];
}

/** Two significant digits are all that a measurement has. */
export function rounded(value: number): number {
  return Number(value.toPrecision(2));
}

export function fixedWait(waits: readonly Micros[]): Micros {
  if (waits.length === 0) return 0;
  const shortest = Math.min(...waits);
  const typical = median(waits) - shortest < NOISE ? shortest : median(waits);
  return typical < NOISE ? 0 : rounded(typical);
}

/** By the later half, so that one slow moment does not pass for growth. */
export function grows(waits: readonly Micros[]): boolean {
  const later = waits.slice(Math.ceil(waits.length / 2));
  return waits.length >= 3 && median(later) >= 1.5 * waits[0] + NOISE;
}

/** Further apart than jitter and noise would put two waits of one step. */
export function areApart(one: Micros, other: Micros): boolean {
  const [shorter, longer] = [Math.min(one, other), Math.max(one, other)];
  return longer >= 3 * shorter && longer - shorter >= NOISE;
}

/** For each step, the waits that some series had there. */
export function byStep(series: readonly (readonly Micros[])[]): Micros[][] {
  const length = Math.max(0, ...series.map((waits) => waits.length));
  return Array.from({ length }, (_, step) => series.flatMap((waits) => waits.slice(step, step + 1)));
}

export function fitsFirstStep(wait: Micros, { steps: [first], jitter }: Backoff): boolean {
  return wait >= 0.6 * first && wait <= 1.4 * first * (1 + (jitter ?? 0)) + NOISE;
}

function mean(waits: readonly Micros[]): Micros {
  return waits.reduce((sum, wait) => sum + wait, 0) / waits.length;
}

/** Of waits that would be equal without it, as a share of the shortest that can be. 0 if none shows. */
export function jitterOf(waits: readonly Micros[]): number {
  if (waits.length < SAMPLES_FOR_JITTER) return 0;
  // One slow moment of the machine is no jitter.
  const sorted = waits.toSorted((one, other) => one - other);
  const kept = waits.length > SAMPLES_FOR_JITTER ? sorted.slice(0, -1) : sorted;
  // The range of some even draws falls short of the true one by this factor.
  const spread = ((kept[kept.length - 1] - kept[0]) * (waits.length + 1)) / (kept.length - 1);
  return spread < NOISE ? 0 : rounded(spread / Math.max(mean(waits) - spread / 2, spread / MOST_JITTER));
}

/** From the waits that were seen at each step. */
export function fitBackoff(samples: readonly (readonly Micros[])[]): Backoff {
  const enough = samples.filter((waits) => waits.length >= SAMPLES_FOR_JITTER);
  const shown = enough.map(jitterOf).filter((share) => share > 0);
  const wouldShow = enough.some((waits) => mean(waits) >= SHOWS_JITTER);
  const jitter = shown.length > 0 ? median(shown.slice(0, EARLY_STEPS)) : wouldShow ? 0 : null;
  return { steps: samples.map((waits) => rounded(mean(waits) / (1 + (jitter ?? 0) / 2))), jitter };
}
