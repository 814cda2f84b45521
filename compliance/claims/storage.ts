/** Claims about etcd, the events store and aggregated API servers. */
import { inject } from '../../model/faults/active.ts';
import { GIB, MIB, MINUTE } from '../../model/kernel/units.ts';
import { count, figure } from '../../text/words.ts';
import { ask, describeReply, failuresOf, measured, monitored, probed, undecided } from '../checks.ts';
import { evidence, type Claim, type Evidence } from '../claim.ts';
import type { Measures } from '../measures.ts';

const DEVICES = 'devices.iot.example.com';
// With no events to expire, nothing else writes to the core store.
const AGGREGATED = {
  resources: {
    events: { objects: 0, createsPerSecond: 0 },
    [DEVICES]: { objects: 100, servedBy: 'aggregated' },
  },
};

function stopsControlPlane(measures: Measures): Evidence {
  const { alarms, leadersLost } = measures;
  return evidence(
    alarms > 0 && leadersLost > 0,
    `${count(alarms, 'NOSPACE alarm')}; ${failuresOf(measures.nodeLeases, 'for node leases')}, and ${count(leadersLost, 'leader')} lost the lease`,
  );
}

export const aggregationSparesEtcd: Claim = {
  number: 15,
  title: 'Aggregation spares core etcd',
  statement:
    "Custom objects in their millions use up etcd's quota and halt the control plane. Served by an aggregated API server, which leaves authentication and authorization to kube-apiserver, they never touch core etcd.",
  rowKinds: ['storage-episode'],
  checks: [
    measured(
      {
        title: 'Two million objects of 2 KiB as a CRD, under the default quota',
        scenario: 'millions-as-crd.yaml',
      },
      stopsControlPlane,
    ),
    measured(
      {
        title: 'The same under a quota of 8 GiB',
        condition: 'the objects outgrow the quota',
        scenario: 'millions-within-quota.yaml',
      },
      stopsControlPlane,
    ),
    monitored({
      title:
        'The same objects are updated behind an aggregated server, which the model always gives a store of its own',
      scenario: 'millions-aggregated.yaml',
      property: 'aggregated-isolated',
    }),
    measured(
      {
        title: 'The same, under the default quota: the control plane should run on',
        scenario: 'millions-aggregated.yaml',
      },
      ({ alarms, nodeLeases }) =>
        evidence(
          alarms + nodeLeases.failed === 0,
          `${count(alarms, 'NOSPACE alarm')}; ${failuresOf(nodeLeases, 'for node leases')}`,
        ),
    ),
    probed(
      { title: 'A user lists them, and the backend should ask kube-apiserver for permission' },
      AGGREGATED,
      (lab) => {
        const reply = ask(lab, { resource: DEVICES, user: 'reader' }, 'list');
        const reviews = lab.world.backends.flatMap((backend) =>
          Object.keys(backend?.allowedUntil ?? {}),
        ).length;
        return evidence(
          reply?.source === 'backend' && reviews > 0,
          `${describeReply(reply)}, after ${count(reviews, 'access review')}`,
        );
      },
    ),
    probed(
      {
        title: 'The backend is down for a minute',
        condition: "only the objects are meant, not the APIService's status",
      },
      AGGREGATED,
      (lab) => {
        const { world } = lab;
        const before = world.stores[0].revision;
        inject(world, { type: 'backend-outage', backend: 'iot.example.com', seconds: 60 });
        lab.wait(2 * MINUTE);
        const writes = world.stores[0].revision - before;
        return evidence(writes === 0, `core etcd took ${count(writes, 'write')}`);
      },
    ),
  ],
};

export const diskTuningEndsElections: Claim = {
  number: 16,
  title: 'Disk tuning ends elections',
  statement:
    'etcd needs WAL syncs of under 1 ms. Giving the WAL its own disk puts an end to needless elections, and so does a heartbeat of 250 ms with an election timeout of 1,250 ms.',
  rowKinds: ['storage-episode', 'flag-validation'],
  checks: [
    measured(
      {
        title: 'Every sync takes 8 ms under 500 writes a second, which should do harm',
        estimated: true,
        scenario: 'syncs-of-8ms.yaml',
      },
      (measures) => {
        const { failed, answered } = measures.trafficOf('workload');
        return evidence(
          measures.elections + failed + measures.nodeLeases.failed > 0,
          `${count(measures.elections, 'election')}; ${failed} of ${count(answered, 'write')} and ${failuresOf(measures.nodeLeases, 'for node leases')}`,
        );
      },
    ),
    monitored({
      title: 'A burst of large writes backs up the data disk, and the WAL has its own',
      estimated: true,
      scenario: 'burst-with-wal-disk.yaml',
      property: 'etcd-leader-stable',
    }),
    monitored({
      title: 'The same burst on one disk, with the longer timeouts',
      estimated: true,
      scenario: 'burst-with-longer-timeouts.yaml',
      property: 'etcd-leader-stable',
    }),
    measured(
      {
        title: 'With both remedies, 60% of packets are lost for 2 minutes',
        scenario: 'packet-loss-with-tuning.yaml',
      },
      ({ elections }) => evidence(elections === 0, count(elections, 'election')),
    ),
  ],
};

/** A surge that the events etcd keeps up with shows nothing. */
function sparesTheRest(measures: Measures): Evidence {
  const events = measures.trafficOf('event-recorder');
  if (events.failed === 0) return undecided('the events etcd took every event');
  const others = [...measures.clients.values()].filter((traffic) => traffic !== events);
  const failed = others.reduce((sum, traffic) => sum + traffic.failed, 0);
  return evidence(
    failed + measures.leadersLost + measures.serversKilled === 0,
    `${failuresOf(events, 'for events')}, and ${count(failed, 'other request')}; ` +
      `${count(measures.leadersLost, 'leader')} lost the lease, with ${count(measures.serversKilled, 'apiserver')} killed`,
  );
}

export const eventsStoreIsolates: Claim = {
  number: 17,
  title: 'An events etcd contains a surge',
  statement: 'Once events have an etcd of their own, a surge of events does the control plane no harm.',
  rowKinds: ['storage-episode'],
  checks: [
    measured(
      { title: 'A surge fills the events etcd to its quota', scenario: 'events-store-full.yaml' },
      (measures) =>
        measures.alarms === 0 ? undecided('the events etcd did not fill') : sparesTheRest(measures),
    ),
    monitored({
      title: "A surge outruns the events etcd's disk, while node agents write in the same priority level",
      estimated: true,
      scenario: 'events-store-outrun.yaml',
      property: 'events-isolated',
    }),
    measured(
      {
        title: 'The same: no other request should fail',
        estimated: true,
        scenario: 'events-store-outrun.yaml',
      },
      sparesTheRest,
    ),
    monitored({
      title: 'The events etcd stops answering for 40 s of a surge',
      condition: 'the events etcd keeps answering',
      scenario: 'events-store-down.yaml',
      property: 'events-isolated',
    }),
  ],
};

export const quotaNeedsAutoCompaction: Claim = {
  number: 18,
  title: '8 GiB, and auto-compaction',
  statement:
    'etcd can hold no more than 8 GiB, and stays below that only with its own auto-compaction every 5 minutes.',
  rowKinds: ['storage-episode', 'flag-validation'],
  checks: [
    probed(
      { title: 'A pod is written to an etcd of over 8 GiB, whose quota is 16 GiB' },
      {
        apiServers: { memory: '128Gi' },
        etcd: { memory: '32Gi', flags: { 'quota-backend-bytes': 16 * GIB } },
        resources: { configmaps: { objects: 20_000, objectSize: '512Ki' } },
      },
      (lab) => {
        const reply = ask(lab, { resource: 'pods' }, 'update');
        const size = figure(lab.world.stores[0].fileBytes / GIB);
        return evidence(reply?.status !== 200, `${describeReply(reply)}, with a file of ${size} GiB`);
      },
    ),
    monitored({
      title: '1.6 MiB of updates a second with no auto-compaction, which should fill 8 GiB',
      scenario: 'churn-without-auto-compaction.yaml',
      property: 'etcd-within-quota',
      expects: 'violated',
    }),
    monitored({
      title: "The same with the apiserver's own compactor off too",
      scenario: 'churn-without-any-compaction.yaml',
      property: 'etcd-within-quota',
      expects: 'violated',
    }),
  ],
};

export const listsNeedLargerRequests: Claim = {
  number: 19,
  title: 'Large lists need max-request-bytes',
  statement: "A large list fails unless etcd's --max-request-bytes is raised.",
  rowKinds: ['storage-episode', 'flag-validation'],
  checks: [
    probed(
      { title: '10,000 uncached pods are listed in one page, with the limit at its default of 1.5 MiB' },
      { apiServers: { flags: { 'watch-cache': false } }, resources: { pods: { objects: 10_000 } } },
      (lab) => {
        const reply = ask(lab, { resource: 'pods' }, 'list');
        const bytes = (reply?.items ?? 0) * lab.world.setup.resources[lab.indexOf('pods')].objectBytes;
        return evidence(
          reply?.status !== 200,
          `${describeReply(reply)}, with ${figure(bytes / MIB)} MiB of pods`,
        );
      },
    ),
  ],
};
