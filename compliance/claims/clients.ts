/** Claims about clients, and about what no release does for them. */
import { MINUTE, SECOND } from '../../model/kernel/units.ts';
import { desynchronized } from '../../properties/clients/retries-desynchronized.ts';
import { count, duration } from '../../text/words.ts';
import { failuresOf, measured, monitored, undecided } from '../checks.ts';
import { evidence, type Check, type Claim } from '../claim.ts';

const ON_CLIENT_GO = 'the client is built on client-go';
const NOT_RESET = 'the failure is no reset connection';
const HARMFUL_SLOWDOWN = 10;
/** The catalog's property leaves out the waits that Retry-After or a reset sets. The claims leave out none. */
const EVERY_WAIT_DIFFERS = desynchronized(() => true);
const ONLY_HERE = 'This check counts those waits, which check and replay leave out';

function stillHarms(title: string, scenario: string): Check {
  return measured({ title, scenario }, ({ nodeLeases, leadersLost, elections }) =>
    evidence(
      nodeLeases.failed + leadersLost + elections > 0,
      `${failuresOf(nodeLeases, 'for node leases')}, ` +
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
    measured(
      {
        title: `Controllers with no backoff are refused their pods for 20 s. A bystander's usual poll should take ${HARMFUL_SLOWDOWN} times as long as its quickest`,
        estimated: true,
        scenario: 'hot-loop.yaml',
      },
      (measures) => {
        const latencies = measures.trafficOf('bystander').pollLatencies.toSorted((a, b) => a - b);
        if (latencies.length === 0) return undecided('the bystander got no answer');
        const [quickest, median] = [latencies[0], latencies[latencies.length >> 1]];
        return evidence(
          median >= HARMFUL_SLOWDOWN * quickest,
          `${failuresOf(measures.trafficOf('controller'), 'of the controllers')}; the bystander's median poll took ${duration(median / SECOND)}, and its quickest ${duration(quickest / SECOND)}`,
        );
      },
    ),
  ],
};

const afterReset = monitored({
  title: `The reads of replicas on client-go are reset together, and the waits should differ. ${ONLY_HERE}`,
  condition: NOT_RESET,
  scenario: 'go-clients-reset.yaml',
  property: EVERY_WAIT_DIFFERS,
});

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
      property: EVERY_WAIT_DIFFERS,
    }),
    afterReset,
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

function givesUp(title: string, client: string): Check {
  return measured({ title, scenario: 'go-clients-denied-for-good.yaml' }, (measures) => {
    const { failed, lastFailureAt } = measures.trafficOf(client);
    if (failed === 0) return undecided(`${client} was never refused`);
    return evidence(
      lastFailureAt < (measures.healedAt ?? 0) - 5 * MINUTE,
      `it was refused ${count(failed, 'time')}, last after ${duration(lastFailureAt / SECOND)}`,
    );
  });
}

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
    givesUp('client-go is told 403 for 30 minutes, and should stop well before the end', 'client-go'),
    givesUp('The same with controller-runtime, told 404', 'controller-runtime'),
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
      property: EVERY_WAIT_DIFFERS,
    }),
    monitored({
      title: `They are refused together, with Retry-After. ${ONLY_HERE}`,
      condition: 'the failure carries no Retry-After',
      scenario: 'go-clients-refused.yaml',
      property: EVERY_WAIT_DIFFERS,
    }),
    afterReset,
    monitored({
      title: 'Replicas on the Node.js and Python clients fail together',
      condition: ON_CLIENT_GO,
      scenario: 'other-clients-denied.yaml',
      property: EVERY_WAIT_DIFFERS,
    }),
  ],
};
