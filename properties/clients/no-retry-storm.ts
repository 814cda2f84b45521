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

/** Once it is time, the fleet's rate has returned. Gives the windows that it judged. */
function noLastingOverload(ledger: Ledger<string>, windows: readonly RateWindow[]): RateWindow[] {
  const calm = windows.findIndex(({ isCalm }) => isCalm);
  const judged = windows
    .slice(0, calm < 0 ? undefined : calm + 1)
    .filter(({ isCalm, isDue }) => isCalm || isDue);
  for (const window of judged)
    window.judge(ledger, 'no-lasting-overload', 'an overload that outlasted its trigger');
  return judged;
}

/** Once the rate has returned, it stays. */
function noSecondWave(ledger: Ledger<string>, windows: readonly RateWindow[]): void {
  const calm = windows.findIndex(({ isCalm }) => isCalm);
  for (const window of calm < 0 ? [] : windows.slice(calm + 1))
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
