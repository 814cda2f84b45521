/** Claims about clients, and about what no release does for them. */
import { MINUTE, SECOND } from '../../model/kernel/units.ts';
import { count, duration } from '../../text/words.ts';
import { measured, monitored, undecided } from '../checks.ts';
import { evidence, type Check, type Claim } from '../claim.ts';

const ON_CLIENT_GO = 'the client is built on client-go';

function stillHarms(title: string, scenario: string): Check {
  return measured({ title, scenario }, ({ nodeLeases, leadersLost, elections }) =>
    evidence(
      nodeLeases.failed + leadersLost + elections > 0,
      `${nodeLeases.failed} of ${count(nodeLeases.answered, 'request')} for node leases failed, ` +
        `${count(leadersLost, 'leader')} lost the lease, and etcd held ${count(elections, 'election')}`,
    ),
  );
}

export const upgradeCuresNotAll: Claim = {
  number: 4,
  title: 'An upgrade does not cure everything',
  statement:
    'No release up to 1.37 removes the harm of a slow disk, of lost packets, or of a controller that retries in a storm.',
  rowKinds: ['storage-episode', 'client-trace'],
  checks: [
    stillHarms("Each fsync of etcd's disk takes 5 s, for a minute", 'slow-disk.yaml'),
    stillHarms('Half of all packets are lost, for a minute', 'packet-loss.yaml'),
    monitored({
      title: 'A controller with no backoff is refused its pods for 15 s',
      scenario: 'hot-loop.yaml',
      property: 'no-retry-storm',
      expects: 'violated',
    }),
  ],
};

export const clientsBackOff: Claim = {
  number: 5,
  title: 'Clients wait and back off',
  statement:
    'The usual client libraries wait as long as Retry-After says. Where there is none, their waits grow exponentially and have jitter.',
  rowKinds: ['client-trace'],
  checks: [
    monitored({
      title: 'client-go and controller-runtime start while their priority level is full',
      scenario: 'go-clients-refused.yaml',
      property: 'retry-after-honored',
    }),
    monitored({
      title: 'They fail for 2 minutes with no Retry-After: the waits should grow',
      scenario: 'go-clients-denied.yaml',
      property: 'backoff-on-failure',
      search: true,
    }),
    monitored({
      title: 'The same: the waits should differ',
      scenario: 'go-clients-denied.yaml',
      property: 'retries-desynchronized',
    }),
    monitored({
      title: 'The Node.js and Python clients start while their priority level is full',
      condition: ON_CLIENT_GO,
      scenario: 'other-clients-refused.yaml',
      property: 'retry-after-honored',
    }),
    monitored({
      title: 'They fail for 2 minutes with no Retry-After',
      condition: ON_CLIENT_GO,
      scenario: 'other-clients-denied.yaml',
      property: 'backoff-on-failure',
    }),
  ],
};

export const clientsResumeAndStop: Claim = {
  number: 6,
  title: 'Clients resume, and give up',
  statement:
    'The usual client libraries take a broken watch up where it ended, and do not go on for ever retrying a 400, 403 or 404.',
  rowKinds: ['client-trace'],
  checks: [
    monitored({
      title: 'The watches of client-go and controller-runtime are closed, and later reset',
      scenario: 'go-clients-cut-off.yaml',
      property: 'watches-resume',
      search: true,
    }),
    monitored({
      title:
        'client-go is told 403, and controller-runtime 404, for 30 minutes: they should at least slow down',
      scenario: 'go-clients-denied-for-good.yaml',
      property: 'terminal-errors-stop',
    }),
    measured(
      {
        title: 'The same: client-go should have stopped well before the end',
        condition: 'retrying slowly counts as giving up',
        scenario: 'go-clients-denied-for-good.yaml',
      },
      (measures) => {
        const { failed, lastFailureAt } = measures.trafficOf('client-go');
        if (failed === 0) return undecided('client-go was never refused');
        return evidence(
          lastFailureAt < (measures.healedAt ?? 0) - 5 * MINUTE,
          `it was refused ${count(failed, 'time')}, last after ${duration(lastFailureAt / SECOND)}`,
        );
      },
    ),
    monitored({
      title: 'The Node.js and Python clients are told 403 for 2 minutes',
      condition: ON_CLIENT_GO,
      scenario: 'other-clients-denied.yaml',
      property: 'terminal-errors-stop',
    }),
  ],
};

export const backoffSpreadsClients: Claim = {
  number: 7,
  title: 'Backoff spreads a herd',
  statement: 'Clients that failed at the same moment come back at different moments, because they back off.',
  rowKinds: ['client-trace'],
  checks: [
    monitored({
      title: 'Replicas on client-go fail together, with no Retry-After',
      scenario: 'go-clients-denied.yaml',
      property: 'retries-desynchronized',
    }),
    monitored({
      title: 'They are refused together, with Retry-After',
      condition: 'the failure carries no Retry-After',
      scenario: 'go-clients-refused.yaml',
      property: 'retries-desynchronized',
    }),
    monitored({
      title: 'Replicas on the Node.js and Python clients fail together',
      condition: ON_CLIENT_GO,
      scenario: 'other-clients-denied.yaml',
      property: 'retries-desynchronized',
    }),
  ],
};
