/** Where each informer stands against etcd. It decides when a run may end; a monitor judges the outcome. */
import { recordOf } from './apiserver/callers.ts';
import { liveExchange } from './apiserver/exchange.ts';
import { storeOf } from './apiserver/storage.ts';
import { informerStates } from './clients/index.ts';
import type { Micros } from './kernel/units.ts';
import { viewAt } from './objects/history.ts';
import { copyView, sameObjects } from './objects/view.ts';
import type { FinalState } from './observations.ts';
import type { ApiRequest } from './protocol.ts';
import type { World } from './world.ts';

export interface Healing {
  readonly at: Micros;
  /** Each store's revision at that moment. */
  readonly revisions: readonly number[];
}

/**
 * Changes since the healing may still be on their way, so an informer is compared with etcd as it was
 * when its watch had come that far.
 */
export function finalStates(world: World, healing: Healing): FinalState[] {
  return informerStates(world, healing.at).map(({ caller, running, watch, renewing, view, unreconciled }) => {
    const selection = world.catalog.selections[caller.selection];
    const healedRevision = healing.revisions[storeOf(world, selection.resource)];
    const reached =
      watch === null ? Infinity : Math.max(healedRevision, positionOf(world, watch, selection.resource));
    const expected = viewAt(world.catalog, selection, reached);
    return {
      kind: 'final-state',
      at: world.now,
      caller,
      running,
      watching: watch !== null || renewing,
      view: copyView(view),
      expected,
      unreconciled,
    };
  });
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

/** The revision up to which a watch's client has been sent everything. */
function positionOf(world: World, watch: ApiRequest, resource: number): number {
  const exchange = liveExchange(world, recordOf(world, watch.caller).slot, watch.id);
  if (!exchange?.stream) return Infinity;
  const { unread, fromCache, start } = exchange.stream;
  if (unread.length > 0) return unread[0].revision - 1;
  const server = world.servers[exchange.server];
  return Math.max(start, ((fromCache && server.caches[resource]) || server.storeWatches[resource]).revision);
}
