import type { Micros } from '../../model/kernel/units.ts';
import { isWrite, NONE, succeeded, type Caller } from '../../model/protocol.ts';
import type { Property } from '../property.ts';
import { Dense } from '../shared/dense.ts';
import { Faults, SHORTEST_TIMEOUT } from '../shared/faults.ts';
import { Ledger } from '../shared/ledger.ts';
import { addShare, type Shares } from '../shared/shares.ts';
import { replicaOf, span } from '../shared/wording.ts';

const SITUATIONS = ["an outage fails a renewal of the lease of one of the user's own leaders"] as const;

/** Their deadlines are Kubernetes' own, so what becomes of them is only told. */
const STOCK_LEADERS = ['system:kube-scheduler', 'system:kube-controller-manager'];

interface Loss {
  readonly at: Micros;
  readonly caller: Caller;
  readonly renewedAt: Micros;
  /** Whether the outage was still there when the leader had waited long enough. Known only then. */
  outlasted?: boolean;
}

export const leadersKeepLeases: Property = {
  name: 'leaders-keep-leases',
  severity: 'should',
  statement: "The user's own leaders ride out a short absence of the API, such as a restart.",
  needs: ['leadership', 'response', 'fault'],
  situations: SITUATIONS,
  monitor(budgets) {
    const { leaderRidesOut } = budgets;
    const excuses = new Faults(budgets);
    /** Without their backlogs: those fail renewals, but are no part of the absence. */
    const outages = new Faults({ ...budgets, outageExcuse: 0 });
    const both = [excuses, outages];
    const renewals = new Dense<Micros>();
    const met = new Dense<true>();
    const losses: Loss[] = [];
    let anyMet = false;

    /** Comes before each change to the outages, which hold only the recent past. */
    function decide(now: Micros): void {
      for (const loss of losses) {
        const due = loss.renewedAt + leaderRidesOut;
        if (now < due) continue;
        loss.outlasted ??=
          outages.stops(NONE, due) || outages.excuse(loss.caller, NONE, due, SHORTEST_TIMEOUT);
      }
    }

    function report(ledger: Ledger<string>, lost: Shares, { at, caller, renewedAt }: Loss): void {
      const measured = addShare(lost, caller.client, 1);
      ledger.report(
        { at, offender: caller.client, measured, budget: 0, unit: 'leases lost' },
        () =>
          `${replicaOf(caller)} gave up its lease at ${span(at)}, ${span(at - renewedAt)} after its last renewal, in an ` +
          `outage that was over within ${span(leaderRidesOut)}; a longer renewDeadline would have saved it`,
      );
    }

    return {
      on: {
        resource: (seen) => both.forEach(({ on }) => on.resource(seen)),
        fault(seen) {
          decide(seen.at);
          both.forEach(({ on }) => on.fault(seen));
        },
        server(seen) {
          decide(seen.at);
          both.forEach(({ on }) => on.server(seen));
        },
        election(seen) {
          decide(seen.at);
          both.forEach(({ on }) => on.election(seen));
        },
        response(reply) {
          const { caller, verb } = reply.request;
          if (caller.purpose !== 'leader-lease' || !isWrite(verb) || STOCK_LEADERS.includes(caller.user))
            return;
          if (succeeded(reply)) {
            renewals.set(caller.id, reply.at);
            met.delete(caller.id);
          } else if (excuses.explains(reply)) anyMet = met.set(caller.id, true);
        },
        leadership({ at, caller, state }) {
          const renewedAt = renewals.get(caller.id) ?? 0;
          if (state === 'lost' && met.get(caller.id) && at < renewedAt + leaderRidesOut)
            losses.push({ at, caller, renewedAt });
        },
      },
      finish(now) {
        decide(now);
        const ledger = new Ledger<(typeof SITUATIONS)[number]>();
        const lost: Shares = new Map();
        if (anyMet) ledger.reach(SITUATIONS[0]);
        for (const loss of losses) if (loss.outlasted === false) report(ledger, lost, loss);
        return ledger.finding();
      },
    };
  },
};
