/** The operator in operator/, and the bugs that its arguments switch on. */
import path from 'node:path';
import { packageFile } from '../../../io/package-root.ts';

const FOLDER = packageFile('harness/lab/controller/testing/operator');

export function operatorWith(...switches: string[]) {
  return {
    command: [process.execPath, path.join(FOLDER, 'operator.mjs'), ...switches],
    apply: [path.join(FOLDER, 'manifests.yaml')],
  };
}

const STORM = 'no-retry-storm';
const CONVERGENCE = 'eventual-convergence';

/** Each with a fault that shows it, and the checks or outcomes that it may end in. The last needs none, and its seed draws a scenario that shows it. */
export const BUGS = [
  { name: 'hot-on-conflict', fault: 'write-409', breaks: STORM, signs: ['no-write-loop'] },
  { name: 'hot-on-refused', fault: 'port-closed', breaks: STORM, signs: ['no-reconnect-loop'] },
  { name: 'status-triggers-itself', fault: 'watch-closed', breaks: STORM, signs: ['comes-to-rest'] },
  { name: 'exits-on-lost-reply', fault: 'write-reply-lost', breaks: CONVERGENCE, signs: ['exited'] },
  {
    name: 'standby-never-leads',
    fault: 'failover',
    breaks: CONVERGENCE,
    signs: ['stalled'],
    needs: ['leads'],
  },
  // Only the end state shows the rest.
  { name: 'finalizes-only-on-event', fault: 'killed', breaks: CONVERGENCE, signs: ['stuck-terminating'] },
  { name: 'relist-queues-nothing', fault: 'watch-410', breaks: CONVERGENCE, signs: ['status-behind'] },
  { name: 'drops-failed-writes', fault: 'write-500', breaks: CONVERGENCE, signs: ['status-behind'] },
  { name: 'trusts-its-cache', fault: 'stale-cache', breaks: CONVERGENCE, signs: ['object-left-over'] },
  {
    name: 'releases-before-cleanup',
    fault: 'killed-mid-reconcile',
    breaks: CONVERGENCE,
    signs: ['object-left-over'],
  },
  {
    name: 'status-first',
    fault: 'killed-mid-reconcile',
    breaks: CONVERGENCE,
    signs: ['object-missing', 'object-left-over'],
  },
  { name: 'remembers-by-name', seed: 3, breaks: CONVERGENCE, signs: ['status-behind'] },
];

export function signsOf(run, property) {
  return run.findings.get(property).violations.map(({ check }) => check ?? run.outcome);
}
