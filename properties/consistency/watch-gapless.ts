import { MINUTE, type Micros } from '../../model/kernel/units.ts';
import { succeeded, type ApiRequest, type Bookmark, type WatchEvent } from '../../model/protocol.ts';
import { count } from '../../text/words.ts';
import type { Property } from '../property.ts';
import { Dense } from '../shared/dense.ts';
import { Ledger } from '../shared/ledger.ts';
import { APISERVER, requestOf, span } from '../shared/wording.ts';

const SITUATIONS = ['a watch delivers a change', 'a watch resumes with changes to catch up on'] as const;
const [DELIVERED, CAUGHT_UP] = SITUATIONS;
/** Commits are kept for one to two of these, which is as long as etcd keeps them. */
const KEPT = 5 * MINUTE;

/** The revisions at which one selection changed. Places count from the first that was ever seen. */
interface Log {
  revisions: number[];
  forgotten: number;
  /** How many of `revisions` were there at the last sweep. */
  old: number;
}

interface Cursor {
  readonly watch: number;
  readonly log: Log;
  /** The watch has everything up to this revision, and is owed the change at this place. */
  revision: number;
  place: number;
}

/** Moves the cursor past `revision`, and gives the number of changes that it passed. */
function advance(cursor: Cursor, revision: number): number {
  const { revisions, forgotten } = cursor.log;
  const from = Math.max(0, cursor.place - forgotten);
  let next = from;
  while (next < revisions.length && revisions[next] <= revision) next++;
  cursor.place = next + forgotten;
  return next - from;
}

export const watchGapless: Property = {
  name: 'watch-gapless',
  severity: 'must',
  statement: 'A watch delivers every matching change once and in order, or ends.',
  needs: ['commit', 'watch-event'],
  situations: SITUATIONS,
  monitor() {
    const ledger = new Ledger<(typeof SITUATIONS)[number]>();
    const logs = new Dense<Log>();
    const cursors = new Dense<Cursor>();
    let sweepAt: Micros = KEPT;
    let delivered = false;

    const logOf = ({ caller: { selection } }: ApiRequest): Log =>
      logs.get(selection) ?? logs.set(selection, { revisions: [], forgotten: 0, old: 0 });

    function open(request: ApiRequest, revision: number): void {
      if (revision <= 0) return cursors.delete(request.caller.id);
      const log = logOf(request);
      let place = log.revisions.length;
      while (place > 0 && log.revisions[place - 1] > revision) place--;
      if (place < log.revisions.length) ledger.reach(CAUGHT_UP);
      cursors.set(request.caller.id, { watch: request.id, log, revision, place: place + log.forgotten });
    }

    function sweep(now: Micros): void {
      sweepAt = now + KEPT;
      for (const log of logs.all()) {
        log.revisions = log.revisions.slice(log.old);
        log.forgotten += log.old;
        log.old = log.revisions.length;
      }
    }

    function report({ at, request }: WatchEvent | Bookmark, measured: number, what: string): void {
      ledger.report(
        { at, offender: APISERVER, measured, budget: 0, unit: 'changes' },
        () => `at ${span(at)}, ${requestOf(request)} ${what}`,
      );
    }

    /** An event brings the change at its revision. A bookmark claims that there is none left up to it. */
    function receive(message: WatchEvent | Bookmark, revision: number, owedThrough: number): void {
      const cursor = cursors.get(message.request.caller.id);
      if (cursor?.watch !== message.request.id) return;
      const had = cursor.revision;
      if (revision <= had) {
        if (owedThrough < revision)
          report(
            message,
            1,
            `was sent the change at resourceVersion ${revision}, although it had reached ${had}`,
          );
        return;
      }
      advance(cursor, had);
      const skipped = advance(cursor, owedThrough);
      cursor.revision = revision;
      if (skipped === 0) return;
      const what = message.kind === 'bookmark' ? 'a bookmark' : 'an event';
      report(
        message,
        skipped,
        `went from resourceVersion ${had} to ${what} at ${revision}, and was never sent ${count(skipped, 'matching change')} between them`,
      );
    }

    return {
      on: {
        // Only what an informer may come to watch is worth keeping.
        request: (request) => request.caller.purpose === 'informer' && logOf(request),
        'watch-adopted': ({ request, revision }) => open(request, revision),
        response(reply) {
          const { request } = reply;
          if (request.verb !== 'watch' || !succeeded(reply)) return;
          // What was asked for counts, so that a server cannot skip changes by starting late.
          const resumes = request.resourceVersion > 0 && !request.sendInitialEvents;
          open(request, resumes ? request.resourceVersion : reply.revision);
        },
        'initial-events': ({ request, revision }) => open(request, revision),
        commit({ at, selections, revision }) {
          if (at >= sweepAt) sweep(at);
          for (const selection of selections) logs.get(selection)?.revisions.push(revision);
        },
        'watch-event'(event) {
          delivered = true;
          receive(event, event.change.revision, event.change.revision - 1);
        },
        bookmark: (bookmark) => receive(bookmark, bookmark.revision, bookmark.revision),
      },
      finish() {
        if (delivered) ledger.reach(DELIVERED);
        return ledger.finding();
      },
    };
  },
};
