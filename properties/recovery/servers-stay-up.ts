import type { ApiRequest } from '../../model/protocol.ts';
import type { Property } from '../property.ts';
import { Dense } from '../shared/dense.ts';
import { Faults } from '../shared/faults.ts';
import { readsEverything } from '../shared/informer-failures.ts';
import { Ledger } from '../shared/ledger.ts';
import { addShare, type Shares } from '../shared/shares.ts';
import { APISERVER, counted, span } from '../shared/wording.ts';

const SITUATIONS = ['several lists are in flight at once', 'a liveness probe fails under load'] as const;
const [LISTS_IN_FLIGHT, PROBE_FAILED] = SITUATIONS;

export const serversStayUp: Property = {
  name: 'servers-stay-up',
  severity: 'must',
  statement: 'Load never gets an apiserver killed, by memory or by its liveness probe.',
  needs: ['server'],
  situations: SITUATIONS,
  monitor(budgets) {
    const ledger = new Ledger<(typeof SITUATIONS)[number]>();
    const faults = new Faults(budgets);
    const lists = new Map<number, ApiRequest>();
    const sizes = new Dense<number>();
    let kills = 0;

    /** The lists in flight of the client that asks for the most objects, as far as earlier answers tell. */
    function heaviestLists(): ApiRequest[] {
      const objects: Shares = new Map();
      for (const { caller } of lists.values())
        addShare(objects, caller.client, sizes.get(caller.selection) ?? Infinity);
      const byClient = [...objects].map(([client, weight]) => ({
        weight,
        requests: [...lists.values()].filter(({ caller }) => caller.client === client),
      }));
      byClient.sort(
        (first, second) => second.weight - first.weight || second.requests.length - first.requests.length,
      );
      return byClient.at(0)?.requests ?? [];
    }

    return {
      on: {
        ...faults.on,
        request(request) {
          if (!readsEverything(request)) return;
          if (lists.set(request.id, request).size > 1) ledger.reach(LISTS_IN_FLIGHT);
        },
        response({ request, view }) {
          if (!readsEverything(request)) return;
          lists.delete(request.id);
          if (view !== null) sizes.set(request.caller.selection, view.count);
        },
        'initial-events': ({ request, view }) => sizes.set(request.caller.selection, view.count),
        'probe-failed'({ server, path, at }) {
          if (path === 'livez' && !faults.failsProbes(server, at)) ledger.reach(PROBE_FAILED);
        },
        server({ server, state, reason, at }) {
          const probed = reason === 'liveness-probe' && !faults.failsProbes(server, at);
          if (state !== 'down' || !(probed || reason === 'out-of-memory')) return;
          const heaviest = heaviestLists();
          const offender = heaviest.at(0)?.caller.client ?? APISERVER;
          const measured = ++kills;
          ledger.report({ at, offender, measured, budget: 0, unit: 'kills' }, () => {
            const cause = probed ? 'by its liveness probe' : 'for running out of memory';
            const load =
              heaviest.length === 0
                ? ''
                : `, with ${counted(heaviest.length, 'list')} by ${offender} unanswered`;
            return `apiserver ${server} was killed ${cause} at ${span(at)}${load}; load caused ${counted(measured, 'kill')}, and may cause none`;
          });
        },
      },
      finish: () => ledger.finding(),
    };
  },
};
