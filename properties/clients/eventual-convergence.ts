import { SECOND, type Micros } from '../../model/kernel/units.ts';
import type { FaultSeen, FinalState } from '../../model/observations.ts';
import { count } from '../../text/words.ts';
import type { Property } from '../property.ts';
import { Dense } from '../shared/dense.ts';
import { isFailedReply, isFailedWatch, type Failure } from '../shared/informer-failures.ts';
import { Ledger } from '../shared/ledger.ts';
import { addShare, type Shares } from '../shared/shares.ts';
import { APISERVER, failureOf, informerOf, span } from '../shared/wording.ts';

const UNIT = 'seconds';
const SITUATIONS = [
  'an informer fails',
  'a watch is cut',
  'a client is restarted',
  'a fault changes objects or cuts a client off from them',
] as const;
type Situation = (typeof SITUATIONS)[number];
const [INFORMER_FAILED, WATCH_CUT, RESTARTED, DISTURBED] = SITUATIONS;

function disturbs({ outage, load }: FaultSeen): boolean {
  const cutsOff = outage !== null && (outage.of !== 'store' || outage.delay === undefined);
  return cutsOff || load?.of === 'writes' || load?.of === 'returns';
}

/** What is wrong with an informer at the end, if anything. */
function defectOf({ running, watching, view, expected, unreconciled }: FinalState): string | undefined {
  if (!running) return 'was not running';
  if (!watching) return 'had no open watch';
  if (view !== null && expected !== null) {
    if (view.count !== expected.count) {
      const hint = view.count > expected.count ? ': it missed a delete' : '';
      return `held ${count(view.count, 'object')} where etcd held ${count(expected.count, 'object')}${hint}`;
    }
    if (view.digest !== expected.digest) return "held objects that differed from etcd's";
  }
  return unreconciled > 0 ? `had ${count(unreconciled, 'change')} still to reconcile` : undefined;
}

export const eventualConvergence: Property = {
  name: 'eventual-convergence',
  severity: 'must',
  statement:
    'Soon after healing, every client runs, watches and holds exactly what etcd holds, and every controller has reconciled what changed.',
  unit: UNIT,
  needs: ['final-state'],
  situations: SITUATIONS,
  monitor({ convergeWithin }) {
    const ledger = new Ledger<Situation>(UNIT);
    const pending = new Set<Situation>();
    const lastFailures = new Dense<Failure>();
    const behind: Shares = new Map();
    let healedAt: Micros | undefined;

    function fail(failure: Failure): void {
      pending.add(INFORMER_FAILED);
      lastFailures.set(failure.request.caller.id, failure);
    }

    return {
      on: {
        fault: (fault) => disturbs(fault) && pending.add(DISTURBED),
        process: ({ state }) => state !== 'started' && pending.add(RESTARTED),
        response: (reply) => isFailedReply(reply) && fail(reply),
        'watch-end'(end) {
          const { at, timeout } = end.request;
          const ranOut = end.how === 'closed' && timeout > 0 && end.at >= at + timeout;
          if (isFailedWatch(end)) fail(end);
          else if (!ranOut) pending.add(WATCH_CUT);
        },
        healed: ({ at }) => (healedAt = at),
        'caught-up'({ at }) {
          const took = at - (healedAt ?? at);
          const [measured, budget] = [took / SECOND, convergeWithin / SECOND];
          if (!ledger.exceeds(measured, budget)) return;
          ledger.report(
            { at, offender: APISERVER, measured, budget, unit: UNIT },
            () =>
              `the last client caught up ${span(took)} after the last fault ended; the budget is ${span(convergeWithin)}`,
          );
        },
        'final-state'(state) {
          // Until the outcome is seen, a disturbance has tested nothing.
          for (const situation of pending) ledger.reach(situation);
          const defect = defectOf(state);
          if (defect === undefined) return;
          const { at, caller } = state;
          const measured = addShare(behind, caller.client, caller.weight);
          const failure = lastFailures.get(caller.id);
          const when = (): string =>
            healedAt === undefined ? `at ${span(at)}` : `${span(at - healedAt)} after the last fault ended`;
          ledger.report(
            { at, offender: caller.client, measured, budget: 0, unit: 'informers behind' },
            () =>
              `${when()}, ${informerOf(caller)} ${defect}` +
              (failure === undefined
                ? ''
                : `; its last failure was ${failureOf(failure)} at ${span(failure.at)}`) +
              (measured > 1
                ? `; in all, ${count(measured, 'informer')} of ${caller.client} had not converged`
                : ''),
          );
        },
      },
      finish: () => ledger.finding(),
    };
  },
};
