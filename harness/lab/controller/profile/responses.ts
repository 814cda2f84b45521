/** Each failure that an informer met, with what it did next and how long it waited. */
import type { Action, Fault, Place } from '../../../../model/clients/profile.ts';
import { SECOND, type Micros } from '../../../../model/kernel/units.ts';
import { comebacksOf } from '../hot-loops.ts';
import { informerLoops } from '../loops.ts';
import { finishedAt, isListing, refusal, type Asked, type Exchange } from '../proxy/exchange.ts';
import type { FaultRun } from '../fault-run.ts';

export interface Response {
  readonly place: Place;
  readonly fault: Fault;
  readonly retryAfter: number;
  readonly action: Action;
  /** Null when it asked for nothing more, or was slow to come back to a closed port. */
  readonly wait: Micros | null;
  readonly exitCode: number;
  /** A status refused it, and it sent the very same request again. */
  readonly sentAgain: boolean;
}

/** Under the other faults, it is we who end its watches for good, or nobody does. */
const TELLING = ['start', 'closed', 'reset', 'stream-reset', 'closed-port'];

/** One series for each informer of each run. */
export function responsesIn(runs: readonly FaultRun[]): Response[][] {
  const telling = runs.filter(
    ({ fault, stepDowns }) => TELLING.includes(fault.begins) && stepDowns.length === 0,
  );
  return telling.flatMap((run) => informerLoops(run).map((exchanges) => responsesOf(run, exchanges)));
}

export function waitsOf(responses: readonly Response[]): Micros[] {
  return responses.flatMap(({ wait }) => wait ?? []);
}

function responsesOf(run: FaultRun, exchanges: readonly Exchange[]): Response[] {
  const firstSuccess = exchanges.findIndex(({ answer }) => answer?.status === 200);
  const responses = exchanges.flatMap((exchange, index): Response[] => {
    const at = finishedAt(exchange);
    const fault = faultOf(exchange);
    const next = exchanges.at(index + 1);
    const place = placeOf(exchange, firstSuccess === -1 || index < firstSuccess);
    const action = next === undefined ? lastAction(run) : actionOf(exchange.asked, next.asked, place);
    if (at === undefined || at < run.beganAt || fault === null || action === null) return [];
    const retryAfter = exchange.answer?.retryAfter ?? 0;
    const wait = next === undefined ? null : next.at - at;
    const sentAgain = place !== 'stream' && typeof fault === 'number' && isSame(exchange.asked, next?.asked);
    return [{ place, fault, retryAfter, action, wait, sentAgain, exitCode: run.exit?.code ?? 1 }];
  });
  if (run.fault.begins !== 'closed-port') return responses;
  // Attempts on a closed port cannot be seen, only how it came back from them.
  const wait = comebacksOf({ ...run, exchanges }).some(({ pace }) => pace === 'hot') ? 0 : null;
  return responses.slice(0, 1).map((first) => ({ ...first, place: 'watch', fault: 'refused', wait }));
}

function isSame(one: Asked, other?: Asked): boolean {
  const fields = ['verb', 'resourceVersion', 'limit', 'continues', 'watchList'] as const;
  return fields.every((field) => one[field] === other?.[field]);
}

function placeOf({ asked, answer, events }: Exchange, neverSynced: boolean): Place {
  if (asked.verb === 'list') return asked.continues ? 'page' : neverSynced ? 'first-list' : 'relist';
  if (asked.watchList && !events.some(({ synced }) => synced)) return 'watch-list';
  return answer?.status === 200 ? 'stream' : 'watch';
}

function faultOf(exchange: Exchange): Fault | null {
  const { at, answer, end } = exchange;
  const status = refusal(exchange);
  // The proxy's own 504 is neither an event nor has the header.
  if (status === 504 && (answer?.retryAfter || end?.how === 'error')) return 'version-too-large';
  if (status > 0) return status;
  if (end === undefined || end.how === 'hung-up' || end.how === 'error') return null;
  return end.how === 'closed' && end.at - at < SECOND ? 'short-watch' : end.how;
}

function actionOf(failed: Asked, next: Asked, place: Place): Action {
  if (!isListing(next)) return next.resourceVersion > 0 ? 'resume' : 'rewatch';
  if (place === 'watch' || place === 'stream') return 'relist';
  if (failed.continues) return next.continues ? 'retry' : next.limit === 0 ? 'list-unpaged' : 'relist';
  if (failed.watchList && !next.watchList) return 'fall-back';
  return failed.resourceVersion > 0 && next.resourceVersion < 0 ? 'relist-unset' : 'relist';
}

function lastAction({ outcome }: FaultRun): Action | null {
  return outcome === 'exited' ? 'exit' : outcome === 'stalled' ? 'stall' : null;
}
