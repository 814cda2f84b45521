/** When a trace's fault is lifted, and how its requests are summed up: the same for a real client and the model's. */
import { SECOND, seconds, type Micros } from '../../../model/kernel/units.ts';
import type { Seen } from './client-trace-proxy.ts';
import type { InjectedFault, Outcome } from './client-trace-row.ts';

const HOT_LOOP_REQUESTS = 30;
const TRACE_LENGTH = 25;
/** A fault with no length of its own, or one that no request meets, is lifted after this. */
const DEFAULT_LENGTH = 5 * SECOND;
/** A port that is closed from the start stays so for this much longer, while the program starts. */
const START_UP = 2 * SECOND;
/** A client that has caught up is followed for this much longer. */
export const LINGER = 2 * SECOND;

export function lengthOf(fault: InjectedFault): Micros {
  const own = fault.seconds === undefined ? DEFAULT_LENGTH : seconds(fault.seconds);
  return own + (fault.refuse && fault.from === 'start' ? START_UP : 0);
}

/** Why the fault ends before its time, if it does. */
export function mustLift(fault: InjectedFault, requests: number, hit: number): 'hot-loop' | 'done' | null {
  if (fault.on !== 'lease' && requests >= (fault.cap ?? HOT_LOOP_REQUESTS)) return 'hot-loop';
  return hit === fault.times ? 'done' : null;
}

export function summaryOf(
  seen: readonly Seen[],
  fault: InjectedFault,
  end: Pick<Outcome, 'liftedAt' | 'hotLoop' | 'exited' | 'openWatches'>,
): Omit<Outcome, 'converged' | 'noticedDelete'> {
  const stalled = end.openWatches === 0 && seen.every(({ at }) => at <= end.liftedAt);
  return {
    requests: seen.length,
    faulted: hitsIn(seen),
    trace: seen.slice(0, TRACE_LENGTH),
    reaction: end.exited ? 'exit' : stalled ? 'stall' : reactionOf(seen, fault),
    honoursRetryAfter: honoring(seen),
    ...end,
  };
}

export function hitsIn(seen: readonly Seen[]): number {
  return seen.filter(({ hit }) => hit).length;
}

/** Names what a client did that neither exited nor stalled. The most telling sign decides. */
function reactionOf(seen: readonly Seen[], fault: InjectedFault): string {
  const failedThen = (failed: string, next: string): boolean =>
    seen.some(({ verb, hit, status }, at) => {
      return verb === failed && hit && (status !== 200 || verb !== 'list') && seen[at + 1]?.verb === next;
    });
  if (fault.from === 'start' && fault.on !== 'watch') {
    if (failedThen('watch-list', 'list')) return 'fall-back';
    if (failedThen('list', 'watch')) return 'skip-list';
    if (failedThen('page', 'list')) return 'relist';
    return fault.refuse || hitsIn(seen) > 0 ? 'retry' : 'unaffected';
  }
  const after = fault.from === 'start' ? seen.slice(seen.findIndex(({ hit }) => hit) + 1) : seen;
  if (after.some(({ verb }) => verb.endsWith('list'))) return 'relist';
  if (fault.on === 'lease') return 'retry';
  return after.some(({ resourceVersion }) => resourceVersion === 'unset') ? 'rewatch' : 'resume';
}

function honoring(seen: readonly Seen[]): string | null {
  const waited = seen
    .slice(0, -1)
    .flatMap(({ retryAfter, answeredAt }, at) =>
      retryAfter ? [seen[at + 1].at - answeredAt > retryAfter - 0.001] : [],
    );
  if (waited.length === 0) return null;
  return waited.every(Boolean) ? 'always' : waited.some(Boolean) ? 'partly' : 'never';
}
