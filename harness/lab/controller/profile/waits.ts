/** Turns measured waits, which the machine's noise only ever lengthens, into a fixed wait or a backoff. */
import { MILLISECOND, type Micros } from '../../../../model/kernel/units.ts';

export interface Backoff {
  readonly steps: Micros[];
  /** Null when there were too few waits to tell. */
  readonly jitter: number | null;
}

/** A shorter wait is taken for none, and a smaller spread for no jitter. */
const NOISE = 150 * MILLISECOND;
const LEAST_JITTER = 0.1;
const SAMPLES_FOR_JITTER = 4;

function median(values: readonly number[]): number {
  return values.toSorted((one, other) => one - other)[Math.floor((values.length - 1) / 2)];
}

/** Two significant digits are all that a measurement has. */
function rounded(value: number): number {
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

export function fitsFirstStep(wait: Micros, { steps: [first], jitter }: Backoff): boolean {
  return wait >= 0.6 * first && wait <= 1.4 * first * (1 + (jitter ?? 0)) + NOISE;
}

/** From several series of growing waits. */
export function fitBackoff(series: readonly (readonly Micros[])[]): Backoff {
  const length = Math.max(...series.map((waits) => waits.length));
  const samples = Array.from({ length }, (_, step) => series.flatMap((waits) => waits.slice(step, step + 1)));
  const mean = (waits: readonly Micros[]): Micros =>
    waits.reduce((sum, wait) => sum + wait, 0) / waits.length;
  const jitters = samples
    .filter((waits) => waits.length >= SAMPLES_FOR_JITTER)
    .map((waits) => {
      // The range of n even draws falls short of the true one by this factor.
      const spread = ((Math.max(...waits) - Math.min(...waits)) * (waits.length + 1)) / (waits.length - 1);
      return spread < NOISE ? 0 : spread / Math.max(mean(waits) - spread / 2, spread / 10);
    });
  const measured = jitters.length === 0 ? null : median(jitters);
  const jitter = measured !== null && measured < LEAST_JITTER ? 0 : measured && rounded(measured);
  return { steps: samples.map((waits) => rounded(mean(waits) / (1 + (jitter ?? 0) / 2))), jitter };
}
