/**
 * A real 1.30 kube-scheduler whose first list of pods came from etcd in pages, while the cache was cold and then
 * filled at a newer revision. The model says that it goes round between a list and 410 until compaction.
 */
import { setTimeout as sleep } from 'node:timers/promises';
import { parseCluster } from '../../harness/config/cluster/load.ts';
import { resolveCluster } from '../../harness/config/cluster/resolve.ts';
import { AuditTail, withAuditLog, type Audited } from '../../harness/lab/drill/audit-tail.ts';
import { layoutFor } from '../../harness/lab/drill/herd.ts';
import { seed } from '../../harness/lab/drill/seed.ts';
import { keyPrefix } from '../../harness/lab/servers/etcd-calls.ts';
import { withLab } from '../../harness/lab/servers/lab.ts';
import { waitUntil } from '../../harness/lab/servers/waiting.ts';
import { show } from '../figures.ts';
import { serversOf } from './machine.ts';

const WATCH_MS = 75_000;
/** Just over one page. */
const pods = { objects: 600, objectSize: '1Ki' };
const { setup } = resolveCluster(parseCluster({ kubernetesVersion: '1.30', nodes: 1, resources: { pods } }));

await withLab(withAuditLog({ assets: serversOf('1.30') }, '1.30'), async (lab) => {
  await seed(lab, layoutFor(setup));
  const release = lab.etcd.tap.holdFill(keyPrefix('pods'));
  await lab.apiServer.restart();
  lab.startComponent('kube-scheduler');
  const audit = new AuditTail(lab.auditLog);
  const lists = (): Audited[] => {
    audit.read();
    return audit.requests.filter(({ resource, verb }) => resource === 'pods' && verb === 'list');
  };
  await waitUntil(() => lists().some(({ query }) => query.has('continue')), WATCH_MS);
  await lab.admin.json('/api/v1/namespaces', { method: 'POST', body: { metadata: { name: 'later' } } });
  release();

  for (const phase of ['before compaction', 'after compaction']) {
    const from = lists().length;
    await sleep(WATCH_MS);
    const firstPages = lists()
      .slice(from)
      .filter(({ query }) => !query.has('continue'));
    console.log(phase);
    for (const { query, status } of firstPages) {
      console.log(
        `  list resourceVersion="${query.get('resourceVersion') ?? ''}" limit=${query.get('limit')}: ${status}`,
      );
    }
    const watches = [...audit.watches.values()].filter(({ resource }) => resource === 'pods').length;
    if (phase === 'after compaction') show('open watches of pods', watches, '', { least: 1 });
    else {
      show('relists', firstPages.length, '', { least: 3 });
      show('open watches of pods', watches, '', { most: 0 });
      await lab.etcd.compact();
    }
  }
});
