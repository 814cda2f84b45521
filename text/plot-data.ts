/** What the page's script is given to draw. It has no imports, so that both sides can use it. */

export interface Stretch {
  from: number;
  to: number;
}

/** Runs that share a time axis, a cursor and a zoom. */
export interface RunsData {
  seconds: number;
  /** The part worth looking at first. */
  focus: Stretch;
  runs: RunData[];
}

export interface RunData {
  stepSeconds: number;
  spans: (Stretch & { label: string; role: 'fault' | 'second-wave' })[];
  marks: { at: number; label: string; role: 'good' | 'bad' }[];
}

export interface PlotData {
  /** An index into `RunsData.runs`. */
  run: number;
  unit: string;
  /** The top of the scale, the same for every run. */
  top: number;
  budget?: number;
  states?: string[];
  /** `color` is an index into the page's palette, or `limit`. */
  series: { name: string; color: string; values: (number | null)[] }[];
}

export function peakOf(values: readonly (number | null)[]): number {
  return values.reduce<number>((most, value) => Math.max(most, value ?? 0), 0);
}

const COMPACT = new Intl.NumberFormat('en-US', { notation: 'compact', maximumSignificantDigits: 3 });

export function compact(value: number): string {
  return COMPACT.format(value).replace('K', 'k');
}

export function withUnit(value: number, unit: string): string {
  if (unit === 'ms' && value >= 1000) return `${compact(value / 1000)} s`;
  if (unit === 'MiB' && value >= 1024) return `${compact(value / 1024)} GiB`;
  if (unit === 'seats') return compact(value);
  return unit.startsWith('/') ? compact(value) + unit : `${compact(value)} ${unit}`;
}
