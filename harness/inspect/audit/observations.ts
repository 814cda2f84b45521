/** Plays a recording back as observations, in order of time and counted from its start. */
import { popHeap, pushHeap, type HeapEntry } from '../../../model/kernel/heap.ts';
import { SECOND } from '../../../model/kernel/units.ts';
import { emptyView } from '../../../model/objects/view.ts';
import type { Observation } from '../../../model/observations.ts';
import {
  apiRequest,
  NONE,
  reply,
  UNSET,
  type ApiRequest,
  type ContinueToken,
  type WatchEnd,
} from '../../../model/protocol.ts';
import { readsEverything } from '../../../properties/shared/informer-failures.ts';
import type { Callers } from './callers.ts';
import type { Recording } from './streams.ts';
import {
  answeredAt,
  CAUSES,
  CONTINUES,
  ENDED_UNSEEN,
  isOpenedWatch,
  LIST,
  overAt,
  SENDS_INITIAL_EVENTS,
  VERBS,
  WATCH,
} from './table.ts';

/** A token is opaque in a log. */
const SOME_TOKEN: ContinueToken = { revision: 0, offset: 0, view: emptyView(), keys: 0 };

interface Due extends HeapEntry {
  readonly observation: Observation;
}

/** `others` are observations from other evidence, which are put in their places. */
export function playBack(
  { table, from }: Recording,
  order: Uint32Array,
  callers: Callers,
  others: readonly Observation[],
  emit: (observation: Observation) => void,
): void {
  const due: Due[] = [];
  let scheduled = 0;
  const schedule = (observation: Observation): void =>
    pushHeap(due, { at: observation.at, order: scheduled++, observation });
  const emitUntil = (now: number): void => {
    while (due.length > 0 && due[0].at <= now) emit(popHeap(due).observation);
  };
  others.forEach(schedule);
  /** By caller: its last watch ended before its time, for a reason that no log shows. */
  const endedEarly = new Uint8Array(callers.all.length);

  for (const row of order) {
    const verb = table.verb[row];
    const caller = callers.all[callers.ofRow[row]];
    const request = apiRequest(row, table.at[row] - from, caller, VERBS[verb], {
      resourceVersion: verb === LIST || verb === WATCH ? table.resourceVersion[row] : UNSET,
      limit: table.limit[row],
      continue: table.flags[row] & CONTINUES ? SOME_TOKEN : null,
      sendInitialEvents: (table.flags[row] & SENDS_INITIAL_EVENTS) !== 0,
      timeout: table.timeout[row] * SECOND,
    });
    const { at } = request;
    emitUntil(at);
    if (endedEarly[caller.id] && readsEverything(request)) {
      // A 410 inside a watch is not logged, and nor is a client's restart. Either would call for this list.
      emit({
        kind: 'process',
        at,
        client: caller.client,
        replica: caller.replica,
        process: caller.process,
        state: 'started',
        exitCode: 0,
      });
      endedEarly[caller.id] = 0;
    }

    if (at < 0) emit({ kind: 'watch-adopted', at: 0, request, server: NONE, revision: 0 });
    else {
      emit(request);
      const answer = {
        status: table.status[row],
        cause: CAUSES[table.cause[row]][0],
        retryAfter: table.retryAfter[row],
      };
      schedule(reply(answeredAt(table, row) - from, request, NONE, answer));
    }
    if (!isOpenedWatch(table, row) || overAt(table, row) === Infinity) continue;
    const end = watchEnd(
      request,
      Math.max(0, overAt(table, row) - from),
      (table.flags[row] & ENDED_UNSEEN) !== 0,
    );
    const lived = end.at - at;
    const ranOut = end.how === 'closed' && request.timeout > 0 && lived >= request.timeout - SECOND / 10;
    endedEarly[caller.id] = Number(lived >= SECOND && !ranOut);
    schedule(end);
  }
  emitUntil(Infinity);
}

function watchEnd(request: ApiRequest, at: number, unseen: boolean): WatchEnd {
  return { kind: 'watch-end', at, request, how: unseen ? 'reset' : 'closed', status: 0, cause: '' };
}
