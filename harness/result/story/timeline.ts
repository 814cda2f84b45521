/** Turns observations from any source into a timeline. What a source does not supply is left out. */
import { type Micros, SECOND } from '../../../model/kernel/units.ts';
import type { CacheSeen, FaultSeen, Observation } from '../../../model/observations.ts';
import type { Budgets } from '../../../properties/budgets.ts';
import { ClientTracks } from './timeline-clients.ts';
import { Grid, inSeconds } from './timeline-grid.ts';
import { RecoveryLog } from './timeline-recovery.ts';
import { type Capacities, ServerTracks } from './timeline-servers.ts';
import { secondWaves } from './timeline-waves.ts';
import type { Chart, Timeline } from './types.ts';

const MOST_FAULTS = 500;
const SECTIONS: readonly Chart['section'][] = ['recovery', 'etcd', 'requests', 'retries', 'seats', 'memory'];

export interface TimelineRecorder {
  observe(batch: readonly Observation[]): void;
  /** May be called in mid-run, and again later. */
  finish(now: Micros): Timeline;
}

/** Times count from the start of the run, so a source with a clock of its own subtracts that first. */
export function startTimeline(budgets: Budgets, capacities: Capacities = {}): TimelineRecorder {
  const grid = new Grid();
  const clients = new ClientTracks(grid, budgets);
  const servers = new ServerTracks(grid, budgets, capacities);
  const faults = new Map<number, { from: Micros; to?: Micros; label: string }>();
  const recovery = new RecoveryLog(grid);
  let healedAt: Micros | undefined;
  let caughtUpAt: Micros | undefined;

  function onCache(cache: CacheSeen): void {
    servers.onCache(cache);
    recovery.onCache(cache);
  }

  function onFault({ at, id, phase, command }: FaultSeen): void {
    const known = faults.get(id);
    if (known) known.to = at;
    if (phase === 'ended') return;
    healedAt = caughtUpAt = undefined;
    if (faults.size < MOST_FAULTS) faults.set(id, { from: at, label: command.type });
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
    else if (kind === 'server') recovery.onServer(observation);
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
    const waves = secondWaves(load, [...faults.values(), ...recovery.restarts].map(stretch));
    return {
      stepSeconds,
      points,
      charts: [...recovery.charts(now), ...servers.charts(now), ...clients.charts(now)].sort(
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
      recovery: recovery.entries(),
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
