import type { Micros } from '../../model/kernel/units.ts';
import type { ProbeFailed, Scan } from '../../model/observations.ts';
import type { Change, Reply } from '../../model/protocol.ts';
import { count } from '../../text/words.ts';
import type { Ledger } from '../shared/ledger.ts';
import { APISERVER, CORE_STORE, failureOf, requestOf, span } from '../shared/wording.ts';

export function weightOf(failure: Reply | ProbeFailed): number {
  return failure.kind === 'response' ? failure.request.weight : 1;
}

/** Reports the core requests and probes that fail for trouble elsewhere, and tells of the first. */
export function spillover(
  ledger: Ledger<string>,
): (failure: Reply | ProbeFailed, trouble: string, alike?: number) => void {
  let first: { at: Micros; failure: Reply | ProbeFailed; trouble: string } | undefined;
  let failures = 0;
  return (latest, latestTrouble, alike = weightOf(latest)) => {
    const { at, failure, trouble } = (first ??= { at: latest.at, failure: latest, trouble: latestTrouble });
    const measured = (failures += alike);
    ledger.report({ at, offender: APISERVER, measured, budget: 0, unit: 'failures' }, () => {
      const what =
        failure.kind === 'response'
          ? `${requestOf(failure.request)} ended in ${failureOf(failure)}`
          : `/${failure.path} of apiserver ${failure.server} failed`;
      return `${what} at ${span(at)} ${trouble}; ${count(measured, 'core request or probe', 'core requests or probes')} failed, and none may`;
    });
  };
}

/** Reports the reads and writes that reach core etcd for a resource that is kept elsewhere. */
export function strays(ledger: Ledger<string>, keeper: string): (access: Change | Scan) => void {
  let reached = 0;
  return ({ kind, at, store, resource }) => {
    if (store !== CORE_STORE) return;
    const measured = ++reached;
    ledger.report(
      { at, offender: APISERVER, measured, budget: 0, unit: 'reads and writes' },
      () =>
        `core etcd ${kind === 'scan' ? 'read' : 'stored'} ${resource} at ${span(at)}, although ${keeper}; ` +
        `${count(measured, 'read or write', 'reads or writes')} reached it, and none may`,
    );
  };
}
