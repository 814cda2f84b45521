/** Claims about API Priority and Fairness, and the limits that it replaced. */
import { readFlowControlObject } from '../../harness/config/flow-control/manifests.ts';
import { count, figure } from '../../text/words.ts';
import { ask, describeReply, failuresOf, measured, monitored, probed, undecided } from '../checks.ts';
import { evidence, type Check, type Claim, type Evidence } from '../claim.ts';
import type { Measures, Traffic } from '../measures.ts';
import { readData } from '../scenarios.ts';

function refusals({ refusedByFlowControl, answered }: Traffic, whose: string): string {
  return `${figure(refusedByFlowControl)} of ${count(answered, 'request')} ${whose}`;
}

/** Whether the requests that matter are refused at least half as often as those of the flood. */
function refusedAlike(flooder: string, whose: string, important: (measures: Measures) => Traffic) {
  return (measures: Measures): Evidence => {
    const [flood, others] = [measures.trafficOf(flooder), important(measures)];
    if (flood.refusedByFlowControl === 0 || others.answered === 0)
      return undecided('the limit was never reached');
    const text = `refused: ${refusals(flood, 'of the flood')}, and ${refusals(others, whose)}`;
    const share = ({ refusedByFlowControl, answered }: Traffic): number => refusedByFlowControl / answered;
    return evidence(share(others) >= share(flood) / 2, text);
  };
}

export const inflightLimitIsBlind: Claim = {
  number: 11,
  title: 'The in-flight limit is blind',
  statement:
    'With flow control off, --max-requests-inflight refuses requests that matter just as it does those that do not.',
  rowKinds: ['apf-episode'],
  checks: [
    measured(
      { title: 'A flood of lists fills the limit while a monitor polls', scenario: 'inflight-limit.yaml' },
      refusedAlike('outsider', 'of the monitor', (measures) => measures.trafficOf('monitor')),
    ),
    measured(
      {
        title: 'The same flood, and the writes that renew node leases',
        condition: 'both are reads, or both are writes',
        scenario: 'inflight-limit.yaml',
      },
      refusedAlike('outsider', 'for node leases', ({ nodeLeases }) => nodeLeases),
    ),
    measured(
      {
        title: "The same flood, and an administrator's polls",
        condition: 'the caller is not in system:masters',
        scenario: 'inflight-limit.yaml',
      },
      refusedAlike('outsider', 'of the administrator', (measures) => measures.trafficOf('admin')),
    ),
  ],
};

function adminSucceeds(measures: Measures): Evidence {
  const admin = measures.trafficOf('admin');
  if (admin.answered === 0) return undecided('the administrator got no answer');
  return evidence(admin.failed === 0, failuresOf(admin, 'of the administrator'));
}

export const exemptGetsThrough: Claim = {
  number: 12,
  title: 'Exempt requests get through',
  statement: 'A request in the exempt priority level always gets through.',
  rowKinds: ['apf-classify', 'apf-episode', 'cache-routing', 'storage-episode'],
  checks: [
    monitored({
      title: 'An administrator polls while a flood fills every seat of its level',
      scenario: 'admin-in-a-flood.yaml',
      property: 'admin-gets-through',
    }),
    measured(
      { title: 'The same: every poll should also succeed', scenario: 'admin-in-a-flood.yaml' },
      adminSucceeds,
    ),
    probed(
      {
        title: 'An administrator watches pods while their cache warms',
        condition: 'the watch cache that it needs is warm',
      },
      {},
      (lab) => {
        lab.restart(['pods']);
        const reply = ask(lab, { resource: 'pods' }, 'watch', { resourceVersion: 0 });
        return evidence(reply?.status === 200, describeReply(reply));
      },
    ),
    measured(
      {
        title: 'An administrator writes while etcd is down for 45 s',
        condition: 'etcd answers',
        scenario: 'admin-without-etcd.yaml',
      },
      adminSucceeds,
    ),
  ],
};

const schemaIsAccepted: Check = {
  title: 'The FlowSchema is validated as written',
  method: 'probe',
  run(release) {
    const { errors } = readFlowControlObject(readData('heartbeat-schema.yaml'), release);
    const refusal = errors.map(({ field, message }) => `${field}: ${message}`).join('; ');
    return evidence(errors.length === 0, refusal ? `refused at ${refusal}` : 'accepted');
  },
};

export const schemaProtectsHeartbeats: Claim = {
  number: 14,
  title: 'A FlowSchema protects heartbeats',
  statement:
    'Heartbeats are protected by a FlowSchema of precedence 50 that puts what system:nodes asks of nodes, nodes/status and leases in the system level, and that sets neither clusterScope nor namespaces.',
  rowKinds: ['apf-validation', 'apf-classify'],
  checks: [
    schemaIsAccepted,
    measured(
      {
        title:
          'With both scopes added, events hang on a stalled etcd of their own and hold the seats of system',
        estimated: true,
        scenario: 'heartbeats-in-system-level.yaml',
      },
      ({ nodeLeases }) => evidence(nodeLeases.failed === 0, failuresOf(nodeLeases, 'for node leases')),
    ),
  ],
};
