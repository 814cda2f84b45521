/** Turns observations from any source into a timeline. What a source does not supply is left out. */
import { type Micros, SECOND } from '../../model/kernel/units.ts';
import type { CacheSeen, FaultSeen, Observation, ServerSeen } from '../../model/observations.ts';
import type { Budgets } from '../../properties/budgets.ts';
import { ClientTracks } from './timeline-clients.ts';
import { Grid } from './timeline-grid.ts';
import { type Capacities, ServerTracks } from './timeline-servers.ts';
import { secondWaves } from './timeline-waves.ts';
import type { Chart, Timeline } from './types.ts';

const MOST_ENTRIES = 500;
const SECTIONS: readonly Chart['section'][] = ['etcd', 'requests', 'retries', 'seats', 'memory'];

const SERVER_STATES: Record<ServerSeen['state'], string> = {
  down: 'down',
  up: 'up',
  ready: 'ready',
  unready: 'not ready',
};
const CACHE_STATES: Record<CacheSeen['state'], string> = {
  cold: 'cold',
  'fill-failed': 'failed to fill',
  warm: 'warm',
};

export interface TimelineRecorder {
  observe(batch: readonly Observation[]): void;
  /** May be called in mid-run, and again later. */
  finish(now: Micros): Timeline;
}

const inSeconds = (at: Micros): number => Math.round(at / 1000) / 1000;

/** Times count from the start of the run, so a source with a clock of its own subtracts that first. */
export function startTimeline(budgets: Budgets, capacities: Capacities = {}): TimelineRecorder {
  const grid = new Grid();
  const clients = new ClientTracks(grid, budgets);
  const servers = new ServerTracks(grid, budgets, capacities);
  const faults = new Map<number, { from: Micros; to?: Micros; label: string }>();
  const recovery: Timeline['recovery'] = [];
  const downServers = new Set<number>();
  /** From a server's going down at someone's hand until it is ready, whether or not a fault says so. */
  const restarts: { server: number; from: Micros; to?: Micros }[] = [];
  let unlogged = 0;
  let healedAt: Micros | undefined;
  let caughtUpAt: Micros | undefined;

  function log(at: Micros, server: number, text: string): void {
    if (recovery.length < MOST_ENTRIES) recovery.push({ at: inSeconds(at), server, text });
    else unlogged++;
  }

  function onServer({ at, server, state, reason }: ServerSeen): void {
    if (state === 'down') downServers.add(server);
    else downServers.delete(server);
    if (state === 'down' && (reason === 'restarted' || reason === '') && restarts.length < MOST_ENTRIES) {
      restarts.push({ server, from: at });
    }
    if (state === 'ready') {
      for (const restart of restarts) if (restart.server === server) restart.to ??= at;
    }
    log(at, server, SERVER_STATES[state] + (reason === '' ? '' : ` (${reason.replaceAll('-', ' ')})`));
  }

  function onCache(cache: CacheSeen): void {
    const { at, server, resource, state } = cache;
    servers.onCache(cache);
    // That a stopped server has no caches goes without saying.
    if (state !== 'cold' || !downServers.has(server))
      log(at, server, `${resource} cache ${CACHE_STATES[state]}`);
  }

  function onFault({ at, id, phase, command }: FaultSeen): void {
    const known = faults.get(id);
    if (known) known.to = at;
    if (phase === 'ended') return;
    healedAt = caughtUpAt = undefined;
    if (faults.size < MOST_ENTRIES) faults.set(id, { from: at, label: command.type });
  }

  function observe(batch: readonly Observation[]): void {
    for (const observation of batch) {
      switch (observation.kind) {
        case 'watch-event':
          break;
        case 'request':
          clients.onRequest(observation);
          break;
        case 'response':
          clients.onResponse(observation);
          break;
        default:
          observeRare(observation);
      }
    }
  }

  function observeRare(observation: Observation): void {
    const { kind } = observation;
    if (kind === 'commit' || kind === 'bookmark') return;
    if (kind === 'watch-end') clients.onWatchEnd(observation);
    else if (kind === 'watch-adopted') clients.onAdopted(observation);
    else if (kind === 'steady-rate') clients.onSteadyRate(observation);
    else if (kind === 'process') clients.onProcess(observation);
    else if (kind === 'final-state') clients.onFinalState(observation);
    else if (kind === 'scan') servers.onScan(observation);
    else if (kind === 'seat-wait') servers.onSeatWait(observation);
    else if (kind === 'sample') servers.onSample(observation);
    else if (kind === 'store-size') servers.onStoreSize(observation);
    else if (kind === 'server') onServer(observation);
    else if (kind === 'cache') onCache(observation);
    else if (kind === 'fault') onFault(observation);
    else if (kind === 'healed') healedAt = observation.at;
    else if (kind === 'caught-up') caughtUpAt = observation.at;
  }

  function finish(now: Micros): Timeline {
    const points = grid.pointsUntil(now);
    const stepSeconds = grid.step / SECOND;
    const stretch = ({ from, to = now }: { from: Micros; to?: Micros }): { from: number; to: number } => ({
      from: inSeconds(from),
      to: inSeconds(to),
    });
    const load = {
      stepSeconds,
      trouble: grid.read(clients.trouble, now),
      requests: grid.read(clients.requests, now),
      recoveredRate: clients.recoveredRate,
      rateWindow: budgets.fleetRateWindow / SECOND,
    };
    const waves = secondWaves(load, [...faults.values(), ...restarts].map(stretch));
    const last = recovery.at(-1);
    return {
      stepSeconds,
      points,
      charts: [...servers.charts(now), ...clients.charts(now)].sort(
        (a, b) => SECTIONS.indexOf(a.section) - SECTIONS.indexOf(b.section),
      ),
      spans: [
        ...[...faults.values()].map((fault) => ({
          ...stretch(fault),
          label: fault.label,
          role: 'fault' as const,
        })),
        ...waves.map((wave) => ({ ...wave, label: 'second wave', role: 'second-wave' as const })),
      ],
      recovery: [
        ...recovery,
        ...(last && unlogged > 0
          ? [{ ...last, text: `${unlogged} later entries of all servers are left out` }]
          : []),
      ],
      clients: clients.finalOutcomes(),
      ...(healedAt !== undefined && {
        healedAt: inSeconds(healedAt),
        convergeWithin: inSeconds(budgets.convergeWithin),
      }),
      ...(healedAt !== undefined &&
        caughtUpAt !== undefined && { convergedAfter: inSeconds(caughtUpAt - healedAt) }),
    };
  }

  return { observe, finish };
}
