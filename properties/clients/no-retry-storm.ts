import type { Micros } from '../../model/kernel/units.ts';
import { NONE, succeeded, type ApiRequest, type Reply } from '../../model/protocol.ts';
import { figure } from '../../text/words.ts';
import type { Property } from '../property.ts';
import { Dense } from '../shared/dense.ts';
import { isFailedReply, isFailedWatch, type Failure } from '../shared/informer-failures.ts';
import { Ledger } from '../shared/ledger.ts';
import { SlidingCount } from '../shared/sliding-count.ts';
import { failureOf, informerOf, requestOf, span } from '../shared/wording.ts';
import { FleetRate } from './fleet-rate.ts';

const SITUATIONS = [
  'an informer fails',
  "a controller's write is pushed back",
  'the fleet settles after requests failed',
] as const;
const [INFORMER_FAILED, WRITE_FAILED, FLEET_SETTLED] = SITUATIONS;

/** A controller's write of one known object, answered with 429 or 5xx. A conflict is no call to slow down. */
function isPushedBack({ status, request: { caller, object } }: Reply): boolean {
  return caller.purpose === 'reconcile' && object !== NONE && (status === 429 || status >= 500);
}

export const noRetryStorm: Property = {
  name: 'no-retry-storm',
  severity: 'must',
  statement:
    "No informer retries in a tight loop, and after healing the fleet's request rate returns to near its undisturbed rate and stays there.",
  needs: ['response'],
  situations: SITUATIONS,
  monitor(budgets) {
    const ledger = new Ledger<(typeof SITUATIONS)[number]>();
    const informers = new Dense<SlidingCount>();
    /** By process, resource and object: any of a controller's workers may make the next attempt. */
    const writes = new Map<string, SlidingCount>();
    let steadyRate: number | undefined;
    let fleet: FleetRate | undefined;
    let anyFailed = false;

    function countOf({
      caller: { id, purpose, process: owner, resource },
      object,
    }: ApiRequest): SlidingCount {
      if (purpose === 'informer') return informers.get(id) ?? informers.set(id, new SlidingCount());
      const key = `${owner} ${resource} ${object}`;
      const count = writes.get(key) ?? new SlidingCount();
      writes.set(key, count);
      return count;
    }

    function fail(failure: Failure): void {
      const { informerFailures: budget, informerFailureWindow: window } = budgets;
      const { at, request } = failure;
      const { caller } = request;
      ledger.reach(caller.purpose === 'informer' ? INFORMER_FAILED : WRITE_FAILED);
      const measured = countOf(request).add(at, window);
      if (!ledger.exceeds(measured, budget)) return;
      ledger.report(
        { at, offender: caller.client, measured, budget, unit: 'failures' },
        () =>
          `${caller.purpose === 'informer' ? informerOf(caller) : requestOf(request)} failed ${figure(measured)} times ` +
          `in the ${span(window)} up to ${span(at)}, last with ${failureOf(failure)}, because it hardly waits ` +
          `before it tries again; the budget is ${figure(budget)}`,
      );
    }

    function judgeFleet(into: typeof ledger, now: Micros): void {
      if (steadyRate !== undefined && fleet?.judge(into, steadyRate, now) && anyFailed)
        into.reach(FLEET_SETTLED);
    }

    return {
      on: {
        'steady-rate': ({ requestsPerSecond }) => (steadyRate = requestsPerSecond),
        healed: ({ at }) => (fleet = new FleetRate(at, budgets)),
        'caught-up'({ at }) {
          if (fleet !== undefined) fleet.caughtUpAt = at;
        },
        fault({ phase, at }) {
          if (phase === 'ended') return;
          judgeFleet(ledger, at);
          fleet = undefined;
        },
        request: (request) => fleet?.sent(request),
        response(reply) {
          fleet?.answered(reply);
          if (succeeded(reply)) return;
          anyFailed = true;
          if (isFailedReply(reply) || isPushedBack(reply)) fail(reply);
        },
        'watch-end'(end) {
          if (isFailedWatch(end)) fail(end);
        },
      },
      finish(now) {
        const final = ledger.copy();
        judgeFleet(final, now);
        return final.finding();
      },
    };
  },
};
