import type { Micros } from '../../model/kernel/units.ts';
import { succeeded } from '../../model/protocol.ts';
import { count, figure } from '../../text/words.ts';
import type { Property } from '../property.ts';
import { Dense } from '../shared/dense.ts';
import type { Failure } from '../shared/informer-failures.ts';
import { Ledger } from '../shared/ledger.ts';
import { Restarts } from '../shared/restarts.ts';
import { SlidingCount } from '../shared/sliding-count.ts';
import { failureOf, informerOf, span } from '../shared/wording.ts';

const UNIT = 'attempts';
const SITUATIONS = [
  'an informer is refused with 400, 403 or 404',
  'an informer is told that its version has expired',
] as const;
const [REFUSED, EXPIRED] = SITUATIONS;
const TERMINAL = [400, 403, 404];
const GONE = 410;

export const terminalErrorsStop: Property = {
  name: 'terminal-errors-stop',
  severity: 'must',
  statement:
    'Refused with 400, 403 or 404, an informer stops or slows down, and it does not keep sending a version that has expired.',
  unit: UNIT,
  needs: ['response'],
  situations: SITUATIONS,
  monitor({ terminalAttempts, terminalWindow, expiredRepeats }) {
    const ledger = new Ledger<(typeof SITUATIONS)[number]>(UNIT);
    const restarts = new Restarts();
    const refusals = new Dense<{ readonly since: Micros; readonly count: SlidingCount }>();
    const expired = new Dense<{ readonly version: number; readonly since: Micros; repeats: number }>();

    function refuse(failure: Failure): void {
      const { at } = failure;
      const { caller } = failure.request;
      ledger.reach(REFUSED);
      let known = refusals.get(caller.id);
      if (known === undefined || restarts.since(caller, known.since)) {
        known = refusals.set(caller.id, { since: at, count: new SlidingCount() });
      }
      const measured = known.count.add(at, terminalWindow);
      if (!ledger.exceeds(measured, terminalAttempts)) return;
      ledger.report(
        { at, offender: caller.client, measured, budget: terminalAttempts, unit: UNIT },
        () =>
          `${informerOf(caller)} was refused ${figure(measured)} times in the ${span(terminalWindow)} up to ` +
          `${span(at)}, last with ${failureOf(failure)}, which trying again cannot mend; the budget is ${figure(terminalAttempts)}`,
      );
    }

    function expire({ at, request }: Failure): void {
      const { caller } = request;
      const version = request.continue?.revision ?? request.resourceVersion;
      if (version <= 0) return;
      ledger.reach(EXPIRED);
      let known = expired.get(caller.id);
      if (known?.version === version && !restarts.since(caller, known.since)) known.repeats++;
      else known = expired.set(caller.id, { version, since: at, repeats: 0 });
      const { since, repeats: measured } = known;
      if (!ledger.exceeds(measured, expiredRepeats, 'repeats')) return;
      ledger.report(
        { at, offender: caller.client, measured, budget: expiredRepeats, unit: 'repeats' },
        () =>
          `${informerOf(caller)} was told at ${span(since)} that resourceVersion ${version} had expired (410), and ` +
          `sent it ${count(measured, 'more time')} in place of listing again; the budget is ${figure(expiredRepeats)}`,
      );
    }

    function judge(failure: Failure): void {
      if (failure.status === GONE) expire(failure);
      else if (TERMINAL.includes(failure.status)) refuse(failure);
    }

    return {
      on: {
        // A crash loop is the client's own way of trying again. A restart that is done to it is not.
        process: (seen) => seen.state === 'stopped' && restarts.note(seen),
        response(reply) {
          const { caller, verb } = reply.request;
          if (caller.purpose !== 'informer') return;
          if (!succeeded(reply)) judge(reply);
          // A list may have given it the same version again, which it then has every right to send.
          else if (verb === 'list' && [0, expired.get(caller.id)?.version].includes(reply.revision))
            expired.delete(caller.id);
        },
        'watch-end'(end) {
          const { caller } = end.request;
          if (caller.purpose !== 'informer') return;
          if (end.how === 'error') judge(end);
          else expired.delete(caller.id);
        },
      },
      finish: () => ledger.finding(),
    };
  },
};
