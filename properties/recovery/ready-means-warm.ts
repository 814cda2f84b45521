import { count } from '../../text/words.ts';
import type { Property } from '../property.ts';
import { Faults } from '../shared/faults.ts';
import { Ledger } from '../shared/ledger.ts';
import { APISERVER, span } from '../shared/wording.ts';
import { ColdCaches } from './cold-caches.ts';

const SITUATIONS = ['an apiserver turns ready'] as const;
const NAMED = 3;

export const readyMeansWarm: Property = {
  name: 'ready-means-warm',
  severity: 'should',
  statement: 'A server that has just turned ready has its built-in caches warm.',
  needs: ['resource', 'server', 'cache'],
  situations: SITUATIONS,
  monitor(budgets) {
    const ledger = new Ledger<(typeof SITUATIONS)[number]>();
    const faults = new Faults(budgets);
    const caches = new ColdCaches();
    return {
      on: {
        ...faults.on,
        cache: caches.note,
        server({ server, state, at }) {
          if (state !== 'ready' || faults.failsProbes(server, at)) return;
          ledger.reach(SITUATIONS[0]);
          const cold = [...faults.resources.values()]
            .filter(
              ({ resource, servedBy }) => servedBy === 'built-in' && caches.coldAfter(server, resource, at),
            )
            .map(({ resource }) => resource);
          if (!ledger.exceeds(cold.length, 0)) return;
          const names = cold.slice(0, NAMED).join(', ') + (cold.length > NAMED ? ' and others' : '');
          ledger.report(
            { at, offender: APISERVER, measured: cold.length, budget: 0, unit: 'cold caches' },
            () =>
              `apiserver ${server} turned ready at ${span(at)} with ${count(cold.length, 'built-in cache')} ` +
              `still warming (${names}), so the balancer sent it reads that it could not serve from memory`,
          );
        },
      },
      finish: () => ledger.finding(),
    };
  },
};
