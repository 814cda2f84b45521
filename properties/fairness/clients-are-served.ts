import { succeeded, type Reply } from '../../model/protocol.ts';
import { figure, figureOver } from '../../text/words.ts';
import type { Property } from '../property.ts';
import { Ledger } from '../shared/ledger.ts';
import { APISERVER, failureOf, requestOf, span } from '../shared/wording.ts';

const UNIT = 'of the requests';
const SITUATIONS = ['a client sends requests while nothing disturbs the cluster'] as const;
/** Fewer say nothing of a share. */
const FEWEST_REQUESTS = 20;

interface Service {
  requests: number;
  failed: number;
  first: Reply | null;
}

/** Any other answer, such as 404 or 409, is the API at work. */
function isUnserved(reply: Reply): boolean {
  return !succeeded(reply) && (reply.status === 0 || reply.status === 429 || reply.status >= 500);
}

export const clientsAreServed: Property = {
  name: 'clients-are-served',
  severity: 'must',
  statement: "While nothing disturbs the cluster, most of each client's requests are served.",
  unit: UNIT,
  needs: ['response', 'fault', 'caught-up'],
  situations: SITUATIONS,
  monitor({ unservedShare: budget }) {
    const clients = new Map<string, Service>();
    let calmSince = 0;
    return {
      on: {
        fault: () => (calmSince = Infinity),
        'caught-up': ({ at }) => (calmSince = at),
        response(reply) {
          const { at, caller } = reply.request;
          if (at < calmSince || reply.cause === 'hung-up') return;
          let service = clients.get(caller.client);
          if (service === undefined)
            clients.set(caller.client, (service = { requests: 0, failed: 0, first: null }));
          service.requests++;
          if (!isUnserved(reply)) return;
          service.failed++;
          service.first ??= reply;
        },
      },
      finish() {
        const ledger = new Ledger<(typeof SITUATIONS)[number]>(UNIT);
        for (const [client, { requests, failed, first }] of clients) {
          ledger.reach(SITUATIONS[0]);
          const measured = failed / Math.max(requests, FEWEST_REQUESTS);
          if (!ledger.exceeds(measured, budget) || first === null) continue;
          ledger.report(
            {
              at: first.at,
              offender: first.status === 429 ? client : APISERVER,
              measured,
              budget,
              unit: UNIT,
            },
            () =>
              `${client} was not served: ${figure(failed)} of its ${figure(requests)} requests (${figureOver(100 * measured)}%) ` +
              `failed while nothing disturbed the cluster, first ${requestOf(first.request)} with ${failureOf(first)} ` +
              `at ${span(first.at)}; the budget is ${figure(100 * budget)}%`,
          );
        }
        return ledger.finding();
      },
    };
  },
};
