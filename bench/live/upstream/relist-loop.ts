import { AuditTail, type Audited } from '../../../harness/lab/drill/audit-tail.ts';
import { waitUntil } from '../../../harness/lab/servers/waiting.ts';
import { show } from '../../figures.ts';
import { restartCold, type Fault } from './fault.ts';

const LOOP_MS = 120_000;
/** Longer than client-go's longest backoff. */
const RECOVERY_MS = 75_000;
/** A watch that is told 410 is over well within this. */
const LASTING_MS = 2000;

/** kube-scheduler's first list of nodes comes from etcd in pages, and the cache then fills at a newer revision. */
export const relistLoop: Fault = {
  release: '1.34',
  // Just over one page.
  nodes: 600,
  pods: 1,
  async show(lab) {
    const warm = await restartCold(lab, 'nodes');
    lab.startComponent('kube-scheduler');
    const audit = new AuditTail(lab.auditLog);
    const lists = (): Audited[] => {
      audit.read();
      return audit.requests.filter(({ resource, verb }) => resource === 'nodes' && verb === 'list');
    };
    const watches = (): number => {
      audit.read();
      const open = [...audit.watches.values()].filter(({ resource }) => resource === 'nodes');
      return open.filter(({ answeredAt }) => performance.now() - answeredAt > LASTING_MS).length;
    };
    const listsWithin = async (timeoutMs: number): Promise<Audited[]> => {
      const from = lists().length;
      await waitUntil(() => watches() > 0, timeoutMs);
      const firstPages = lists()
        .slice(from)
        .filter(({ query }) => !query.has('continue'));
      for (const { query, status } of firstPages) console.log(`  list nodes?${query}: ${status}`);
      return firstPages;
    };

    await waitUntil(() => lists().some(({ query }) => query.has('continue')), RECOVERY_MS);
    await lab.admin.json('/api/v1/namespaces', { method: 'POST', body: { metadata: { name: 'later' } } });
    warm();
    show('relists in two minutes', (await listsWithin(LOOP_MS)).length, '', { least: 3 });
    show('open watches of nodes', watches(), '', { most: 0 });

    await lab.etcd.compact({ publish: true });
    await listsWithin(RECOVERY_MS);
    show('open watches of nodes after a compaction', watches(), '', { least: 1 });
  },
};
