import { type Micros, SECOND } from '../../../model/kernel/units.ts';
import type { Chart } from './types.ts';

const MOST_POINTS = 640;

/** One quantity over time. A `total` adds up what happens in a step; a `peak` keeps the step's highest reading. */
export interface Track {
  readonly kind: 'total' | 'peak';
  /** A step with nothing in it holds NOTHING. */
  readonly values: Float64Array;
}

const NOTHING = -1;

/** Tracks on one time axis. The step doubles as a run goes on, so memory does not grow with its length. */
export class Grid {
  step: Micros = SECOND;
  private readonly tracks: Track[] = [];

  track(kind: Track['kind']): Track {
    const track = { kind, values: new Float64Array(MOST_POINTS).fill(NOTHING) };
    this.tracks.push(track);
    return track;
  }

  /** A chart of totals, as rates. */
  rates(section: Chart['section'], id: string, title: string): Family {
    return new Family(this, 'total', { id, title, unit: '/s', section });
  }

  peaks(section: Chart['section'], id: string, title: string, unit: string): Family {
    return new Family(this, 'peak', { id, title, unit, section });
  }

  add(track: Track, at: Micros, value: number): void {
    record(track, this.pointAt(at), value);
  }

  /** A reading that stands for the whole time since the one before. */
  cover(track: Track, from: Micros, to: Micros, value: number): void {
    const last = this.pointAt(to - 1);
    for (let point = Math.min(this.pointAt(from), last); point <= last; point++) record(track, point, value);
  }

  pointsUntil(now: Micros): number {
    return this.pointAt(now - 1) + 1;
  }

  /** A total as a rate per second, or a peak as it is. */
  read({ kind, values }: Track, now: Micros): (number | null)[] {
    const points = this.pointsUntil(now);
    return Array.from(values.subarray(0, points), (value, point) => {
      if (kind === 'peak') return value === NOTHING ? null : rounded(value);
      // What happens at the very end of a run belongs to its last step, which may be a short one.
      const atEnd = point === points - 1 ? Math.max(values[points] ?? 0, 0) : 0;
      const length = Math.max(SECOND, Math.min(this.step, now - point * this.step));
      return rounded(((Math.max(value, 0) + atEnd) * SECOND) / length);
    });
  }

  private pointAt(at: Micros): number {
    while (at >= this.step * MOST_POINTS) this.doubleStep();
    return at > 0 ? Math.floor(at / this.step) : 0;
  }

  private doubleStep(): void {
    this.step *= 2;
    for (const track of this.tracks) {
      const fine = track.values.slice();
      track.values.fill(NOTHING);
      fine.forEach((value, point) => value !== NOTHING && record(track, point >> 1, value));
    }
  }
}

function record({ kind, values }: Track, point: number, value: number): void {
  const held = values[point];
  values[point] = kind === 'total' && held !== NOTHING ? held + value : Math.max(held, value);
}

/** More digits than these would only make the result larger. */
function rounded(value: number): number {
  return value >= 100 ? Math.round(value) : Number(value.toPrecision(3));
}

const MOST_NAMES = 64;
const MOST_SERIES = 6;

/** The tracks of one chart by name, made when first needed. However many names come, it keeps few and shows fewer. */
export class Family {
  private readonly tracks = new Map<string, Track>();
  private overflow?: Track;

  constructor(
    private readonly grid: Grid,
    private readonly kind: Track['kind'],
    private readonly heading: Omit<Chart, 'series'>,
  ) {}

  get(name: string): Track {
    let track = this.tracks.get(name);
    if (track === undefined) {
      if (this.tracks.size >= MOST_NAMES) return (this.overflow ??= this.grid.track(this.kind));
      track = this.grid.track(this.kind);
      this.tracks.set(name, track);
    }
    return track;
  }

  add(name: string, at: Micros, value: number): void {
    this.grid.add(this.get(name), at, value);
  }

  cover(name: string, from: Micros, to: Micros, value: number): void {
    this.grid.cover(this.get(name), from, to, value);
  }

  /** A budget of 0 is none. */
  chart(now: Micros, budget?: Chart['budget']): Chart {
    return { ...this.heading, series: this.series(now), ...(budget?.value ? { budget } : {}) };
  }

  /** The largest tracks, in the order they came, and then the rest as one. */
  private series(now: Micros): Chart['series'] {
    const size = ({ values }: Track): number => values.reduce((sum, value) => sum + Math.max(value, 0), 0);
    const used = [...this.tracks].filter(([, { values }]) => values.some((value) => value !== NOTHING));
    const minor = used
      .map(([, track]) => ({ track, size: size(track) }))
      .sort((a, b) => b.size - a.size)
      .slice(used.length > MOST_SERIES ? MOST_SERIES - 1 : MOST_SERIES)
      .map(({ track }) => track);
    const shown = used.filter(([, track]) => !minor.includes(track));
    if (this.overflow) minor.push(this.overflow);
    if (minor.length > 0) {
      const rest: Track = { kind: this.kind, values: new Float64Array(MOST_POINTS).fill(NOTHING) };
      for (const { values } of minor) {
        values.forEach((value, point) => value !== NOTHING && record(rest, point, value));
      }
      shown.push(['all others', rest]);
    }
    return shown.map(([name, track]) => ({ name, values: this.grid.read(track, now) }));
  }
}

export function inSeconds(at: Micros): number {
  return Math.round(at / 1000) / 1000;
}
