/** The apiservers' recovery, as a log and as one lane for each server. */
import type { Micros } from '../../../model/kernel/units.ts';
import type { CacheSeen, ServerSeen } from '../../../model/observations.ts';
import { type Grid, inSeconds, type Track } from './timeline-grid.ts';
import type { Chart, Timeline } from './types.ts';

const MOST_ENTRIES = 500;
const LANE_STATES = ['ready', 'ready, a cache cold', 'not ready', 'down'];

/** The states that a log words otherwise. */
const WORDS: Record<string, string | undefined> = { unready: 'not ready', 'fill-failed': 'failed to fill' };

interface Lane {
  readonly track: Track;
  readonly coldCaches: Set<string>;
  state: ServerSeen['state'];
  since: Micros;
}

export class RecoveryLog {
  /** From a server's being stopped until it is ready. A real log shows these, and no injected faults. */
  readonly restarts: { server: number; from: Micros; to?: Micros }[] = [];
  private readonly log: Timeline['recovery'] = [];
  private readonly lanes = new Map<number, Lane>();
  private unlogged = 0;

  constructor(private readonly grid: Grid) {}

  onServer({ at, server, state, reason }: ServerSeen): void {
    const lane = this.laneUntil(server, at);
    // The balancer notices only later that a server is gone.
    if (state === 'unready' && lane.state === 'down') return;
    lane.state = state;
    const isRestart = state === 'down' && (reason === 'restarted' || reason === '');
    if (isRestart && this.restarts.length < MOST_ENTRIES) this.restarts.push({ server, from: at });
    if (state === 'ready') {
      for (const restart of this.restarts) if (restart.server === server) restart.to ??= at;
    }
    this.write(
      at,
      server,
      (WORDS[state] ?? state) + (reason === '' ? '' : ` (${reason.replaceAll('-', ' ')})`),
    );
  }

  onCache({ at, server, resource, state }: CacheSeen): void {
    const lane = this.laneUntil(server, at);
    if (state === 'warm') lane.coldCaches.delete(resource);
    else lane.coldCaches.add(resource);
    // That a stopped server has no caches goes without saying.
    if (state !== 'cold' || lane.state !== 'down')
      this.write(at, server, `${resource} cache ${WORDS[state] ?? state}`);
  }

  entries(): Timeline['recovery'] {
    const last = this.log.at(-1);
    const text = `and ${this.unlogged} later entries, of all servers`;
    return last && this.unlogged > 0 ? [...this.log, { ...last, text }] : [...this.log];
  }

  charts(now: Micros): Chart[] {
    const series = [...this.lanes.keys()]
      .sort((a, b) => a - b)
      .map((server) => ({
        name: `apiserver ${server}`,
        values: this.grid.read(this.laneUntil(server, now).track, now),
      }));
    if (series.length === 0) return [];
    return [
      { id: 'servers', title: 'apiservers', unit: '', section: 'recovery', states: LANE_STATES, series },
    ];
  }

  /** The lane of a server, drawn up to `at` in the state that it has had so far. */
  private laneUntil(server: number, at: Micros): Lane {
    const lane = this.lanes.get(server) ?? {
      track: this.grid.track('peak'),
      coldCaches: new Set(),
      state: 'ready',
      since: 0,
    };
    this.lanes.set(server, lane);
    const level = { ready: Number(lane.coldCaches.size > 0), up: 2, unready: 2, down: 3 }[lane.state];
    if (at > lane.since) this.grid.cover(lane.track, lane.since, at, level);
    lane.since = Math.max(lane.since, at);
    return lane;
  }

  private write(at: Micros, server: number, text: string): void {
    if (this.log.length < MOST_ENTRIES) this.log.push({ at: inSeconds(at), server, text });
    else this.unlogged++;
  }
}
