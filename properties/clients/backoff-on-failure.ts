import { SECOND, type Micros } from '../../model/kernel/units.ts';
import { figure } from '../../text/words.ts';
import type { Property } from '../property.ts';
import { Dense } from '../shared/dense.ts';
import {
  AT_ONCE,
  endedAtOnce,
  isFailedReply,
  isFailedWatch,
  type Failure,
} from '../shared/informer-failures.ts';
import { Ledger } from '../shared/ledger.ts';
import { Restarts } from '../shared/restarts.ts';
import { APISERVER, failureOf, informerOf, span } from '../shared/wording.ts';

const UNIT = 'waits without growth';
const SITUATIONS = ['an informer fails again and again', 'a cache fails to fill again and again'] as const;
type Situation = (typeof SITUATIONS)[number];
const [INFORMER_FAILS, FILL_FAILS] = SITUATIONS;

/** A wait this long is a backoff at its ceiling, which has no need to grow. */
export const CEILING = 20 * SECOND;
/** A fall-back comes at once, and some backoffs start at milliseconds. This many count as one wait. */
const IMMEDIATE_PER_WAIT = 8;

/** The waits in one run of failures, until they have grown. */
interface Streak {
  waits: number;
  immediate: number;
  shortest: Micros;
  grown: boolean;
}

const newStreak = (): Streak => ({ waits: 0, immediate: 0, shortest: Infinity, grown: false });

export const backoffOnFailure: Property = {
  name: 'backoff-on-failure',
  severity: 'should',
  statement: 'Without Retry-After, the waits between failures grow.',
  unit: UNIT,
  needs: ['request', 'response'],
  situations: SITUATIONS,
  monitor({ backoffGrowth, flatWaits: budget }) {
    const ledger = new Ledger<Situation>(UNIT);
    const restarts = new Restarts();
    const informers = new Dense<{ streak: Streak; failure: Failure | null }>();
    const fills = new Map<string, { streak: Streak; failedAt: Micros }>();

    /** Adds a wait, and tells whether too many have now passed without growth. */
    function staysFlat(streak: Streak, wait: Micros, situation: Situation): boolean {
      if (streak.grown || (wait < AT_ONCE && ++streak.immediate % IMMEDIATE_PER_WAIT !== 0)) return false;
      if (wait >= AT_ONCE) {
        streak.grown = wait >= Math.min(CEILING, streak.shortest * backoffGrowth);
        streak.shortest = Math.min(streak.shortest, wait);
        streak.immediate = 0;
      }
      if (!streak.grown) streak.waits++;
      if (streak.grown ? streak.waits > 0 : streak.waits > budget) ledger.reach(situation);
      return !streak.grown && ledger.exceeds(streak.waits, budget);
    }

    function report(at: Micros, offender: string, { waits: measured }: Streak, what: () => string): void {
      ledger.report(
        { at, offender, measured, budget, unit: UNIT },
        () =>
          `${what()}: by ${span(at)}, ${figure(measured)} waits in a row had not grown by a factor of ` +
          `${figure(backoffGrowth)}; the budget is ${figure(budget)}`,
      );
    }

    function fail(failure: Failure): void {
      const { id } = failure.request.caller;
      (informers.get(id) ?? informers.set(id, { streak: newStreak(), failure })).failure = failure;
    }

    return {
      on: {
        process: restarts.note,
        // The HTTP client repeats a reset request by itself, as if it had been told to wait a second.
        response: (reply) =>
          isFailedReply(reply) && reply.retryAfter === 0 && reply.cause !== 'reset' && fail(reply),
        // A list that succeeds ends no streak: only a watch that lasts does.
        'watch-end'(end) {
          if (!endedAtOnce(end)) informers.delete(end.request.caller.id);
          if (isFailedWatch(end)) fail(end);
        },
        request({ at, caller }) {
          const informer = caller.purpose === 'informer' ? informers.get(caller.id) : undefined;
          if (informer === undefined || informer.failure === null) return;
          const { streak, failure } = informer;
          informer.failure = null;
          if (restarts.since(caller, failure.at)) informers.delete(caller.id);
          else if (staysFlat(streak, at - failure.at, INFORMER_FAILS)) {
            const wait = at - failure.at;
            report(
              at,
              caller.client,
              streak,
              () => `${informerOf(caller)} tries again ${span(wait)} after ${failureOf(failure)}`,
            );
          }
        },
        cache({ server, resource, state, at }) {
          const key = `${server} ${resource}`;
          if (state === 'warm') fills.delete(key);
          if (state !== 'fill-failed') return;
          const known = fills.get(key);
          fills.set(key, { streak: known?.streak ?? newStreak(), failedAt: at });
          if (known === undefined || !staysFlat(known.streak, at - known.failedAt, FILL_FAILS)) return;
          const pace = at - known.failedAt;
          report(
            at,
            APISERVER,
            known.streak,
            () => `the ${resource} cache of apiserver ${server} fails to fill every ${span(pace)}`,
          );
        },
      },
      finish: () => ledger.finding(),
    };
  },
};
