/** Where each informer stands against etcd. It decides when a run may end; a monitor judges the outcome. */
import { recordOf } from './apiserver/callers.ts';
import { liveExchange } from './apiserver/exchange.ts';
import { storeOf } from './apiserver/store-link.ts';
import { originOf } from './apiserver/streams.ts';
import { informerState, informerStates, type InformerState } from './clients/index.ts';
import type { Micros } from './kernel/units.ts';
import { viewAt } from './objects/history.ts';
import { copyView, sameObjects } from './objects/view.ts';
import type { FinalState } from './observations.ts';
import { NONE, type ApiRequest } from './protocol.ts';
import type { World } from './world.ts';

export interface Healing {
  readonly at: Micros;
  /** Each store's revision at that moment. */
  readonly revisions: readonly number[];
}

export function finalStates(world: World, healing: Healing): FinalState[] {
  return informerStates(world, healing.at).map((informer) => againstEtcd(world, informer, healing));
}

/** The number of an informer that has not caught up, or NONE. The search starts at `suspect`, which mostly still is one. */
export function findLaggard(world: World, healing: Healing, suspect: number): number {
  const { length } = world.fleet.informers;
  for (let tried = 0; tried < length; tried++) {
    const index = (Math.max(0, suspect) + tried) % length;
    const informer = informerState(world, index, healing.at);
    if (informer !== null && !isCaughtUp(againstEtcd(world, informer, healing))) return index;
  }
  return NONE;
}

/**
 * Changes since the healing may still be on their way, so an informer is compared with etcd as it was
 * when its watch had come that far.
 */
function againstEtcd(world: World, informer: InformerState, healing: Healing): FinalState {
  const { caller, running, renewing, view, unreconciled } = informer;
  const watch = informer.watch !== null && isHalfOpen(world, informer.watch) ? null : informer.watch;
  const selection = world.catalog.selections[caller.selection];
  const healedRevision = healing.revisions[storeOf(world, selection.resource)];
  const reached = watch === null ? Infinity : Math.max(healedRevision, positionOf(world, watch));
  const expected = viewAt(world.catalog, selection, reached);
  const watching = watch !== null || renewing;
  return {
    kind: 'final-state',
    at: world.now,
    caller,
    running,
    watching,
    view: copyView(view),
    expected,
    unreconciled,
  };
}

export function isCaughtUp({ running, watching, view, expected, unreconciled }: FinalState): boolean {
  return (
    running &&
    watching &&
    unreconciled === 0 &&
    view !== null &&
    expected !== null &&
    sameObjects(view, expected)
  );
}

function isHalfOpen(world: World, watch: ApiRequest): boolean {
  return Boolean(liveExchange(world, recordOf(world, watch.caller).slot, watch.id)?.stream?.unheardEnd);
}

/** The revision up to which a watch's client has been sent everything. */
function positionOf(world: World, watch: ApiRequest): number {
  const exchange = liveExchange(world, recordOf(world, watch.caller).slot, watch.id);
  if (!exchange?.stream) return Infinity;
  const { unread, start } = exchange.stream;
  if (unread.length > 0) return unread[0].revision - 1;
  return Math.max(start, originOf(world, exchange).revision);
}
