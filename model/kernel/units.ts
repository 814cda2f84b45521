/** Virtual time, or a length of it, in whole microseconds. */
export type Micros = number;

export const MILLISECOND = 1_000;
export const SECOND = 1_000_000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
/** Later than any run lasts. `Infinity` would not survive JSON. */
export const NEVER = Number.MAX_SAFE_INTEGER;

export const KIB = 1024;
export const MIB = 1024 * KIB;
export const GIB = 1024 * MIB;

export function seconds(count: number): Micros {
  return Math.round(count * SECOND);
}
