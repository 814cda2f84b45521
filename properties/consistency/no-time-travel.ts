import type { Micros } from '../../model/kernel/units.ts';
import {
  succeeded,
  type ApiRequest,
  type InitialEvents,
  type Reply,
  type View,
} from '../../model/protocol.ts';
import type { Property } from '../property.ts';
import { Dense } from '../shared/dense.ts';
import { Ledger } from '../shared/ledger.ts';
import { requestOf, span } from '../shared/wording.ts';

const SITUATIONS = ['a client lists what it has seen before'] as const;

/** The newest state that a caller has seen. */
interface Seen {
  at: Micros;
  revision: number;
  /** Null after an event, and where the source cannot tell. */
  view: View | null;
}

export const noTimeTravel: Property = {
  name: 'no-time-travel',
  severity: 'should',
  statement: 'No client, restarts included, sees older state than it has seen.',
  needs: ['response'],
  situations: SITUATIONS,
  monitor() {
    const ledger = new Ledger<(typeof SITUATIONS)[number]>();
    const newest = new Dense<Seen>();

    function report(
      at: Micros,
      request: ApiRequest,
      revision: number,
      { revision: had, at: hadAt }: Seen,
    ): void {
      const version =
        request.resourceVersion === 0 ? ' at resourceVersion "0", which any cache may answer,' : '';
      ledger.report(
        { at, offender: request.caller.client, measured: had - revision, budget: 0, unit: 'revisions back' },
        () =>
          `at ${span(at)}, ${requestOf(request)}${version} showed the state at revision ${revision}, although that ` +
          `client had seen revision ${had} at ${span(hadAt)}`,
      );
    }

    function list({ at, request, revision, view }: Reply | InitialEvents): void {
      if (revision === 0) return;
      const seen = newest.get(request.caller.id);
      // Requests that overlap may be answered in any order.
      if (seen !== undefined && request.at >= seen.at) {
        ledger.reach(SITUATIONS[0]);
        const unchanged =
          view !== null && view.count === seen.view?.count && view.digest === seen.view.digest;
        if (revision < seen.revision && !unchanged) report(at, request, revision, seen);
      }
      // An informer goes on from its list, even an old one, and the events that follow are no second fault.
      if (seen === undefined || revision > seen.revision || request.caller.purpose === 'informer') {
        newest.set(request.caller.id, { at, revision, view });
      }
    }

    return {
      on: {
        response(reply) {
          if (reply.request.verb === 'list' && reply.request.continue === null && succeeded(reply))
            list(reply);
        },
        'initial-events': list,
        'watch-event'({ at, request, change: { revision } }) {
          const seen =
            newest.get(request.caller.id) ?? newest.set(request.caller.id, { at, revision, view: null });
          if (revision < seen.revision) return report(at, request, revision, seen);
          seen.at = at;
          seen.revision = revision;
          seen.view = null;
        },
      },
      finish: () => ledger.finding(),
    };
  },
};
