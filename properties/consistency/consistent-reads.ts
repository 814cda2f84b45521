import {
  isWrite,
  succeeded,
  UNSET,
  type ApiRequest,
  type InitialEvents,
  type Reply,
} from '../../model/protocol.ts';
import type { Property } from '../property.ts';
import { Ledger } from '../shared/ledger.ts';
import { APISERVER, requestOf, span } from '../shared/wording.ts';

const SITUATIONS = [
  'a read with no resourceVersion follows a write',
  'a read names a resourceVersion',
] as const;
const [AFTER_WRITE, VERSIONED] = SITUATIONS;

/** Later pages show the revision of the first, and a plain watch promises no starting point. */
function promisesFreshness({ verb, sendInitialEvents, continue: token }: ApiRequest): boolean {
  return verb === 'watch' ? sendInitialEvents : !isWrite(verb) && token === null;
}

export const consistentReads: Property = {
  name: 'consistent-reads',
  severity: 'must',
  statement:
    'A read with no resourceVersion shows every write answered before it, and one with version N is no older than N.',
  needs: ['request', 'response'],
  situations: SITUATIONS,
  monitor() {
    const ledger = new Ledger<(typeof SITUATIONS)[number]>();
    const written = new Map<string, { revision: number }>();
    /** For each read in flight, the oldest revision that it may show. */
    const floors = new Map<number, number>();

    function judge({ at, request, revision }: Reply | InitialEvents): void {
      const floor = floors.get(request.id);
      if (floor === undefined || revision === 0) return;
      const versioned = request.resourceVersion !== UNSET;
      ledger.reach(versioned ? VERSIONED : AFTER_WRITE);
      if (revision >= floor) return;
      ledger.report(
        { at, offender: APISERVER, measured: floor - revision, budget: 0, unit: 'revisions behind' },
        () =>
          `at ${span(at)}, ${requestOf(request)} was answered with resourceVersion ${revision}, although ` +
          (versioned
            ? `it asked for ${floor} or later`
            : `it named no version and a write at ${floor} had been answered before it was sent`),
      );
    }

    return {
      on: {
        request(request) {
          if (!promisesFreshness(request)) return;
          const { resourceVersion, caller } = request;
          const floor =
            resourceVersion === UNSET ? (written.get(caller.resource)?.revision ?? 0) : resourceVersion;
          if (floor > 0) floors.set(request.id, floor);
        },
        response(reply) {
          const { request, revision } = reply;
          if (isWrite(request.verb)) {
            if (!succeeded(reply)) return;
            const latest = written.get(request.caller.resource);
            if (latest === undefined) written.set(request.caller.resource, { revision });
            else if (revision > latest.revision) latest.revision = revision;
          } else if (!succeeded(reply)) floors.delete(request.id);
          else if (request.verb !== 'watch') {
            // Seen from outside, a get shows only when its object last changed.
            if (request.verb === 'list' || reply.source !== 'none') judge(reply);
            floors.delete(request.id);
          }
        },
        'initial-events': judge,
        'watch-end': ({ request }) => floors.delete(request.id),
      },
      finish: () => ledger.finding(),
    };
  },
};
