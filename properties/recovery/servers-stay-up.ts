import type { Micros } from '../../model/kernel/units.ts';
import type { ServerSeen } from '../../model/observations.ts';
import { count } from '../../text/words.ts';
import type { Property } from '../property.ts';
import { Faults } from '../shared/faults.ts';
import { readsEverything } from '../shared/informer-failures.ts';
import { Ledger } from '../shared/ledger.ts';
import { APISERVER, span } from '../shared/wording.ts';
import { ListsInFlight } from './lists-in-flight.ts';
import { RecentLists } from './recent-lists.ts';

const SITUATIONS = ['several lists are in flight at once', 'a liveness probe fails under load'] as const;
const [LISTS_IN_FLIGHT, PROBE_FAILED] = SITUATIONS;
/** Finished lists are blamed when they had so many times the objects of those in flight. */
const OUTWEIGHS = 10;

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
    const recent = new RecentLists();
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

    /** The offender, and its load in words. Memory can run out when the lists that grew the heap are over. */
    function blame(at: Micros, probed: boolean): [offender: string, load: string] {
      const heaviest = lists.heaviest();
      const caller = heaviest.at(0)?.caller;
      const earlier = probed ? undefined : recent.heaviest(at);
      if (
        earlier &&
        earlier.client !== caller?.client &&
        earlier.objects > OUTWEIGHS * lists.objectsIn(heaviest)
      )
        return [
          earlier.client,
          `, after ${count(earlier.lists, 'list')} of ${earlier.resource} by ${earlier.client} had grown its heap`,
        ];
      if (caller === undefined) return [APISERVER, ''];
      return [
        caller.client,
        `, with ${count(heaviest.length, 'list')} of ${caller.resource} by ${caller.client} unanswered`,
      ];
    }

    return {
      on: {
        ...faults.on,
        request(request) {
          if (readsEverything(request) && lists.add(request) > 1) ledger.reach(LISTS_IN_FLIGHT);
        },
        response(reply) {
          if (!readsEverything(reply.request)) return;
          lists.answer(reply);
          recent.add(reply);
        },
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
          const [offender, load] = blame(at, probed);
          const measured = ++kills;
          ledger.report({ at, offender, measured, budget: 0, unit: 'kills' }, () => {
            const cause = probed ? 'by its liveness probe' : 'for running out of memory';
            return `apiserver ${server} was killed ${cause} at ${span(at)}${load}; load caused ${count(measured, 'kill')}, and may cause none`;
          });
        },
      },
      finish: () => ledger.finding(),
    };
  },
};
