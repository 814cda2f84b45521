import { SECOND } from '../../model/kernel/units.ts';
import { NONE, type ApiRequest, type Reply } from '../../model/protocol.ts';
import { figure } from '../../text/words.ts';
import type { Budgets } from '../budgets.ts';
import { Dense } from '../shared/dense.ts';
import type { Failure } from '../shared/informer-failures.ts';
import type { Ledger } from '../shared/ledger.ts';
import { SlidingCount } from '../shared/sliding-count.ts';
import { failureOf, informerOf, requestOf, span } from '../shared/wording.ts';
import { RATE } from './fleet-rate.ts';

/** A controller's write of one known object, answered with 429 or 5xx. A conflict is no call to slow down. */
export function isPushedBack({ status, request: { caller, object } }: Reply): boolean {
  return caller.purpose === 'reconcile' && object !== NONE && (status === 429 || status >= 500);
}

/** Is given each failure of an informer or of a controller's write. */
export function noHotLoop(ledger: Ledger<string>, budgets: Budgets): (failure: Failure) => void {
  const { informerFailures: most, informerFailureWindow: window } = budgets;
  const seconds = Math.max(window, 1) / SECOND;
  const informers = new Dense<SlidingCount>();
  /** By process, resource and object: any of a controller's workers may make the next attempt. */
  const writes = new Map<string, SlidingCount>();

  function countOf({ caller: { id, purpose, process: owner, resource }, object }: ApiRequest): SlidingCount {
    if (purpose === 'informer') return informers.get(id) ?? informers.set(id, new SlidingCount());
    const key = `${owner} ${resource} ${object}`;
    const count = writes.get(key) ?? new SlidingCount();
    writes.set(key, count);
    return count;
  }

  return (failure) => {
    const { at, request } = failure;
    const { caller } = request;
    const failures = countOf(request).add(at, window);
    const [measured, budget] = [failures / seconds, most / seconds];
    if (!ledger.exceeds(measured, budget)) return;
    ledger.report(
      { at, offender: caller.client, check: 'no-hot-loop', measured, budget, unit: RATE },
      () =>
        `${caller.purpose === 'informer' ? informerOf(caller) : requestOf(request)} failed ${figure(failures)} times ` +
        `in the ${span(window)} up to ${span(at)}, last with ${failureOf(failure)}, because it hardly waits ` +
        `before it tries again; the budget is ${figure(most)}`,
    );
  };
}
