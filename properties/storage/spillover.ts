import type { Micros } from '../../model/kernel/units.ts';
import type { ProbeFailed } from '../../model/observations.ts';
import type { Reply } from '../../model/protocol.ts';
import type { Ledger } from '../shared/ledger.ts';
import { APISERVER, counted, failureOf, requestOf, span } from '../shared/wording.ts';

/** Reports the core requests and probes that fail for trouble elsewhere, and tells of the first. */
export function spillover(ledger: Ledger<string>): (failure: Reply | ProbeFailed, trouble: string) => void {
  let first: { at: Micros; failure: Reply | ProbeFailed; trouble: string } | undefined;
  let failures = 0;
  return (latest, latestTrouble) => {
    const { at, failure, trouble } = (first ??= { at: latest.at, failure: latest, trouble: latestTrouble });
    const measured = ++failures;
    ledger.report({ at, offender: APISERVER, measured, budget: 0, unit: 'failures' }, () => {
      const what =
        failure.kind === 'response'
          ? `${requestOf(failure.request)} ended in ${failureOf(failure)}`
          : `/${failure.path} of apiserver ${failure.server} failed`;
      return `${what} at ${span(at)} ${trouble}; ${counted(measured, 'core request or probe', 'core requests or probes')} failed, and none may`;
    });
  };
}
