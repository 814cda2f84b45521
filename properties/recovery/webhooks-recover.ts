import { SECOND, type Micros } from '../../model/kernel/units.ts';
import type { WebhookCall } from '../../model/observations.ts';
import { count } from '../../text/words.ts';
import type { Property } from '../property.ts';
import { Faults, SHORTEST_TIMEOUT } from '../shared/faults.ts';
import { Ledger } from '../shared/ledger.ts';
import { APISERVER, CORE_STORE, requestOf, span } from '../shared/wording.ts';

const UNIT = 'seconds';
const SITUATIONS = ['a webhook that fails closed is called after its pods were restarted or lost'] as const;

/** Calls of one service, by one server, that have all failed. */
interface Gap {
  readonly first: WebhookCall;
  calls: number;
}

export const webhooksRecover: Property = {
  name: 'webhooks-recover',
  severity: 'should',
  statement: 'After a restart or an outage, a webhook that fails closed soon lets writes through again.',
  unit: UNIT,
  needs: ['webhook-call', 'fault', 'process'],
  situations: SITUATIONS,
  monitor(budgets) {
    const ledger = new Ledger<(typeof SITUATIONS)[number]>(UNIT);
    const faults = new Faults(budgets);
    const budget = budgets.admissionGap / SECOND;
    const [restartedClients, disturbedServices] = [new Set<string>(), new Set<string>()];
    /** By service and server, so that the time for which one was down is in no gap. */
    const gaps = new Map<string, Gap>();

    function endGaps(isOver: (first: WebhookCall) => boolean): void {
      for (const [key, { first }] of gaps) if (isOver(first)) gaps.delete(key);
    }

    function isExcused({ at, service, servedBy, server }: WebhookCall): boolean {
      const isItsOwn = faults.any(at, (outage) =>
        outage.of === 'webhook'
          ? outage.service === service
          : outage.of === 'requests' && outage.client === servedBy,
      );
      return isItsOwn || faults.hinders(CORE_STORE, server, at, SHORTEST_TIMEOUT);
    }

    function judge({ first, calls }: Gap, now: Micros): void {
      const measured = (now - first.at) / SECOND;
      if (!ledger.exceeds(measured, budget)) return;
      ledger.report({ at: now, offender: first.servedBy || APISERVER, measured, budget, unit: UNIT }, () => {
        const write = first.request === null ? "the creation of a webhook's pod" : requestOf(first.request);
        return (
          `the webhook ${first.webhook} failed closed for ${span(now - first.at)} from ${span(first.at)}, with no ` +
          `outage to explain it, and cost at least ${count(calls, 'write')}, first ${write}; the budget is ` +
          span(budgets.admissionGap)
        );
      });
    }

    return {
      on: {
        ...faults.on,
        fault(seen) {
          faults.on.fault(seen);
          if (seen.outage?.of === 'webhook') disturbedServices.add(seen.outage.service);
        },
        server(seen) {
          faults.on.server(seen);
          if (seen.state === 'down') endGaps(({ server }) => server === seen.server);
        },
        process({ client, state }) {
          restartedClients.add(client);
          // It may have been well since its last call, and a command has now stopped it anew.
          if (state === 'stopped') endGaps(({ servedBy }) => servedBy === client);
        },
        'webhook-call'(call) {
          const { service, servedBy, server, outcome, failsOpen } = call;
          if (failsOpen) return;
          if (disturbedServices.has(service) || restartedClients.has(servedBy)) ledger.reach(SITUATIONS[0]);
          if (outcome === 'answered' || isExcused(call)) {
            endGaps((first) => first.service === service);
            return;
          }
          const key = `${server} ${service}`;
          const gap = gaps.get(key) ?? { first: call, calls: 0 };
          gaps.set(key, gap);
          gap.calls++;
          judge(gap, call.at);
        },
      },
      finish: () => ledger.finding(),
    };
  },
};
