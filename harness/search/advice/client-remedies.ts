/** Changes to the user's own clients. */
import type { ClientSpec, TargetSpec } from '../../config/cluster/cluster.ts';
import { listed } from '../../../text/words.ts';
import { eachOf, suspects, type Candidate, type Case, type Proposer } from './remedy.ts';

const OWN_NODE = 'spec.nodeName=$(NODE_NAME)';

function forClients(
  given: Case,
  applies: (client: ClientSpec) => boolean,
  title: (names: string) => string,
  change: (client: ClientSpec) => void,
): Candidate[] {
  const clients = suspects(given).filter(applies);
  if (clients.length === 0) return [];
  const apply: Candidate['apply'] = (cluster) => eachOf(cluster, clients).forEach(change);
  return [{ title: title(listed(clients.map(({ name }) => name))), apply }];
}

function reads({ informers = [], polls = [] }: ClientSpec): TargetSpec[] {
  return [...informers, ...polls];
}

function isUnselected({ fieldSelector, labelSelector }: TargetSpec): boolean {
  return !fieldSelector && !labelSelector;
}

export const soundProfile: Proposer = (given) =>
  forClients(
    given,
    ({ profile = 'client-go' }) => profile !== 'client-go',
    (names) => `Have ${names} behave as the cluster's release of client-go does`,
    (client) => (client.profile = 'client-go'),
  );

export const nodeSelector: Proposer = (given) => {
  const allPods = (target: TargetSpec): boolean => target.resource === 'pods' && isUnselected(target);
  return forClients(
    given,
    (client) => client.replicas === 'per-node' && reads(client).some(allPods),
    (names) => `Have ${names} ask only for the pods of its own node`,
    (client) =>
      reads(client)
        .filter(allPods)
        .forEach((target) => (target.fieldSelector = OWN_NODE)),
  );
};

/** Even a selector that matches everything keeps a first list away from etcd while the cache warms. */
export const anySelector: Proposer = (given) =>
  forClients(
    given,
    ({ informers = [] }) => informers.some(isUnselected),
    (names) => `Give the informers of ${names} a label selector`,
    ({ informers = [] }) =>
      informers
        .filter(isUnselected)
        .forEach((target) => Object.assign(target, { labelSelector: '!ignore', matches: '100%' })),
  );

export const cachedPolls: Proposer = (given) =>
  forClients(
    given,
    ({ polls = [] }) => polls.some(({ resourceVersion }) => resourceVersion !== '0'),
    (names) => `Have ${names} list with resourceVersion "0"`,
    ({ polls = [] }) => polls.forEach((poll) => (poll.resourceVersion = '0')),
  );

export const fasterReconciling: Proposer = (given) =>
  forClients(
    given,
    ({ informers = [] }) => informers.some(({ reconcile }) => reconcile),
    (names) => `Let ${names} reconcile with 10 workers, at 200 requests a second`,
    (client) => {
      Object.assign(client, { qps: 200, burst: 300 });
      for (const { reconcile } of client.informers ?? []) if (reconcile) reconcile.workers = 10;
    },
  );

export const longerLease: Proposer = (given) =>
  forClients(
    given,
    ({ leaderElection }) => leaderElection === true,
    (names) => `Give ${names} a renew deadline of 60 s, which also slows its failover`,
    (client) => {
      const { profile = 'client-go' } = client;
      const own = (typeof profile === 'string' ? { extends: profile } : profile) as Exclude<
        typeof profile,
        string
      >;
      client.profile = {
        ...own,
        leaderElection: { ...own.leaderElection, leaseDuration: '75s', renewDeadline: '60s' },
      };
    },
  );
