import type { Micros } from '../../model/kernel/units.ts';
import { succeeded } from '../../model/protocol.ts';
import type { Property } from '../property.ts';
import { isFailedReply, isFailedWatch, type Failure } from '../shared/informer-failures.ts';
import { Ledger } from '../shared/ledger.ts';
import { FleetRate, RATE, type RateWindow } from './fleet-rate.ts';
import { isPushedBack, noHotLoop } from './hot-loop.ts';

const SITUATIONS = [
  'an informer fails',
  "a controller's write is pushed back",
  'the fleet settles after requests failed',
] as const;
const [INFORMER_FAILED, WRITE_FAILED, FLEET_SETTLED] = SITUATIONS;

/** How many windows it took the rate to return. All of them, if it never did. */
function untilReturned(windows: readonly RateWindow[]): number {
  return windows.findIndex(({ hasReturned }) => hasReturned) + 1 || windows.length;
}

/** Once it is time, or once it has been there, the rate is within the budget. Gives the windows that it judged. */
function noLastingOverload(ledger: Ledger<string>, windows: readonly RateWindow[]): RateWindow[] {
  const first = windows.findIndex(({ isCalm, isDue }) => isCalm || isDue);
  const judged = first < 0 ? [] : windows.slice(first, untilReturned(windows));
  for (const window of judged)
    window.judge(ledger, 'no-lasting-overload', 'an overload that outlasted its trigger');
  return judged;
}

/** Once the rate has returned, it stays. */
function noSecondWave(ledger: Ledger<string>, windows: readonly RateWindow[]): void {
  for (const window of windows.slice(untilReturned(windows)))
    window.judge(ledger, 'no-second-wave', 'a second wave');
}

export const noRetryStorm: Property = {
  name: 'no-retry-storm',
  severity: 'must',
  statement:
    "No informer retries in a tight loop, and after healing the fleet's request rate returns to near its undisturbed rate and stays there.",
  unit: RATE,
  needs: ['response'],
  situations: SITUATIONS,
  monitor(budgets) {
    const ledger = new Ledger<(typeof SITUATIONS)[number]>(RATE);
    const judgeLoop = noHotLoop(ledger, budgets);
    let steadyRate: number | undefined;
    let fleet: FleetRate | undefined;
    let anyFailed = false;

    function fail(failure: Failure): void {
      ledger.reach(failure.request.caller.purpose === 'informer' ? INFORMER_FAILED : WRITE_FAILED);
      judgeLoop(failure);
    }

    function judgeFleet(into: typeof ledger, now: Micros): void {
      const windows = steadyRate === undefined ? [] : (fleet?.windowsUntil(now, steadyRate) ?? []);
      if (noLastingOverload(into, windows).length > 0 && anyFailed) into.reach(FLEET_SETTLED);
      noSecondWave(into, windows);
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
