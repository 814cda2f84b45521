import type { Micros } from '../../model/kernel/units.ts';
import type { ServerSeen } from '../../model/observations.ts';
import { count } from '../../text/words.ts';
import type { Property } from '../property.ts';
import { Faults } from '../shared/faults.ts';
import { readsEverything } from '../shared/informer-failures.ts';
import { Ledger } from '../shared/ledger.ts';
import { APISERVER, span } from '../shared/wording.ts';
import { ListsInFlight } from './lists-in-flight.ts';

const SITUATIONS = ['several lists are in flight at once', 'a liveness probe fails under load'] as const;
const [LISTS_IN_FLIGHT, PROBE_FAILED] = SITUATIONS;

export const serversStayUp: Property = {
  name: 'servers-stay-up',
  severity: 'must',
  statement:
    'Load never gets an apiserver killed, by memory or by its liveness probe, and a slow start never ends one.',
  needs: ['server'],
  situations: SITUATIONS,
  monitor(budgets) {
    const ledger = new Ledger<(typeof SITUATIONS)[number]>();
    const faults = new Faults(budgets);
    const lists = new ListsInFlight();
    const listeningSince = new Map<number, Micros>();
    let kills = 0;

    /** An outage of etcd at any time since the start explains it. */
    function judgeExit({ server, at }: ServerSeen): void {
      if (faults.failsProbes(server, listeningSince.get(server) ?? at)) return;
      ledger.report(
        { at, offender: APISERVER, measured: ++kills, budget: 0, unit: 'kills' },
        () =>
          `apiserver ${server} exited at ${span(at)}, a minute after its start: its cache of services was cold ` +
          'until the repair of NodePorts had given up, which fails a post-start hook',
      );
    }

    return {
      on: {
        ...faults.on,
        request(request) {
          if (readsEverything(request) && lists.add(request) > 1) ledger.reach(LISTS_IN_FLIGHT);
        },
        response: (reply) => readsEverything(reply.request) && lists.answer(reply),
        'initial-events': (events) => lists.answer(events),
        'probe-failed'({ server, path, at }) {
          if (path === 'livez' && !faults.failsProbes(server, at)) ledger.reach(PROBE_FAILED);
        },
        server(seen) {
          const { server, state, reason, at } = seen;
          if (state === 'up') listeningSince.set(server, at);
          if (reason === 'startup-hook') judgeExit(seen);
          const probed = reason === 'liveness-probe' && !faults.failsProbes(server, at);
          if (state !== 'down' || !(probed || reason === 'out-of-memory')) return;
          const heaviest = lists.heaviest();
          const offender = heaviest.at(0)?.caller.client ?? APISERVER;
          const measured = ++kills;
          ledger.report({ at, offender, measured, budget: 0, unit: 'kills' }, () => {
            const cause = probed ? 'by its liveness probe' : 'for running out of memory';
            const load =
              heaviest.length === 0
                ? ''
                : `, with ${count(heaviest.length, 'list')} of ${heaviest[0].caller.resource} by ${offender} unanswered`;
            return `apiserver ${server} was killed ${cause} at ${span(at)}${load}; load caused ${count(measured, 'kill')}, and may cause none`;
          });
        },
      },
      finish: () => ledger.finding(),
    };
  },
};
