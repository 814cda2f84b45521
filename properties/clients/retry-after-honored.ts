import { SECOND, seconds, type Micros } from '../../model/kernel/units.ts';
import { NONE, succeeded, type ApiRequest, type Reply } from '../../model/protocol.ts';
import type { Property } from '../property.ts';
import { Ledger } from '../shared/ledger.ts';
import { Restarts } from '../shared/restarts.ts';
import { failureOf, requestOf, span } from '../shared/wording.ts';

const UNIT = 'seconds early';
const SITUATIONS = ['a client tries again after Retry-After'] as const;
/** client-go repeats a request ten times, and returns the eleventh refusal without waiting. */
const REPEATS = 10;

/** The attempts at one thing since the last that succeeded. */
interface Attempts {
  refusal: Reply | null;
  honored: number;
  /** When the client's own timeout, which covers all the repeats, ends them. */
  deadline: Micros;
}

/** An informer has one request at a time. A controller's workers have one for each object. */
function subjectOf({ caller, object }: ApiRequest): number | string | undefined {
  if (caller.purpose === 'informer') return caller.id;
  return caller.purpose === 'reconcile' && object !== NONE ? `${caller.id} ${object}` : undefined;
}

export const retryAfterHonored: Property = {
  name: 'retry-after-honored',
  severity: 'must',
  statement: 'After a refusal with Retry-After, the next attempt waits it out.',
  unit: UNIT,
  needs: ['request', 'response'],
  situations: SITUATIONS,
  monitor({ retryAfterTolerance }) {
    const ledger = new Ledger<(typeof SITUATIONS)[number]>(UNIT);
    const restarts = new Restarts();
    const failing = new Map<number | string | undefined, Attempts>();

    function judge(attempts: Attempts, refusal: Reply, { at, caller }: ApiRequest): void {
      if (refusal.retryAfter === 0) {
        // client-go takes the repeat of a reset connection from the same ten.
        attempts.honored = refusal.status === 0 ? attempts.honored + 1 : 0;
        return;
      }
      ledger.reach(SITUATIONS[0]);
      const early = Math.min(refusal.at + seconds(refusal.retryAfter), attempts.deadline) - at;
      const allowed = attempts.honored >= REPEATS;
      attempts.honored = early > retryAfterTolerance ? 0 : attempts.honored + 1;
      const [measured, budget] = [Math.max(0, early) / SECOND, retryAfterTolerance / SECOND];
      if (allowed || !ledger.exceeds(measured, budget)) return;
      ledger.report(
        { at, offender: caller.client, measured, budget, unit: UNIT },
        () =>
          `${requestOf(refusal.request)} got ${failureOf(refusal)} with Retry-After: ${refusal.retryAfter} at ` +
          `${span(refusal.at)}, and the next attempt came after ${span(at - refusal.at)}, ${span(early)} early`,
      );
    }

    return {
      on: {
        process: restarts.note,
        request(request) {
          const attempts = failing.size === 0 ? undefined : failing.get(subjectOf(request));
          if (attempts === undefined || attempts.refusal === null) return;
          if (restarts.since(request.caller, attempts.refusal.request.at + 1))
            failing.delete(subjectOf(request));
          else judge(attempts, attempts.refusal, request);
          attempts.refusal = null;
        },
        response(reply) {
          if (succeeded(reply)) {
            if (failing.size > 0) failing.delete(subjectOf(reply.request));
            return;
          }
          const subject = subjectOf(reply.request);
          if (subject === undefined) return;
          const { at, verb, timeout } = reply.request;
          const attempts = failing.get(subject) ?? { refusal: null, honored: 0, deadline: Infinity };
          const deadline = verb !== 'watch' && timeout > 0 ? at + timeout : Infinity;
          attempts.deadline = at < attempts.deadline ? Math.min(attempts.deadline, deadline) : deadline;
          attempts.refusal = reply;
          failing.set(subject, attempts);
        },
      },
      finish: () => ledger.finding(),
    };
  },
};
