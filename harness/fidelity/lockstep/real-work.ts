/** `apf-work` rows on a real server, which has to count its objects often. */
import { MILLISECOND } from '../../../model/kernel/units.ts';
import { resourceOf } from '../../ingest/import/prometheus.ts';
import type { List, Watch } from '../../lab/servers/client.ts';
import { estimateOf, metricsOf } from '../../lab/servers/introspection.ts';
import type { Lab } from '../../lab/servers/lab.ts';
import { waitUntil } from '../../lab/servers/waiting.ts';
import type { FlowRequest } from './real-flow.ts';

export const COUNTS_OFTEN = { 'etcd-count-metric-poll-period': '2s' };
/** A price follows from the objects of all namespaces, so the requests go to one that has none. */
export const PRICED = '/api/v1/namespaces/kube-node-lease/configmaps';
const STORED = '/api/v1/namespaces/default/configmaps';
const WATCHED = `${PRICED}?watch=true`;
const COUNTED_WITHIN_MS = 60_000;
const SIZE = 'apiserver_resource_size_estimate_bytes';
/** Its name changed in 1.34. */
const COUNTS = ['apiserver_storage_objects', 'apiserver_resource_objects'];

export interface Load {
  readonly stored: { readonly count: number; readonly bytes: number };
  readonly watchers: number;
}

/** The same, as the server counted it and as a row says it. */
interface CountedLoad {
  readonly stored: { readonly count: number; readonly averageBytes?: number };
  readonly watchers: readonly { url: string; count: number }[];
}

export async function underLoad(
  lab: Lab,
  { stored, watchers }: Load,
  use: (counted: CountedLoad) => Promise<void>,
): Promise<void> {
  const others = (await lab.admin.json<List>('/api/v1/configmaps')).items.length;
  const watches: Watch[] = Array.from({ length: watchers }, () => lab.admin.watch(WATCHED));
  try {
    const body = { metadata: { generateName: 'stored-' }, data: { padding: 'x'.repeat(stored.bytes) } };
    for (let made = 0; made < stored.count; made++) await lab.admin.json(STORED, { method: 'POST', body });
    await Promise.all(watches.map(({ answer }) => answer));
    const counted = async (): Promise<boolean> => (await statsOf(lab)).count === others + stored.count;
    if (!(await waitUntil(counted, COUNTED_WITHIN_MS, 1_000)))
      throw lab.apiServer.child.failure('did not count its config maps');
    await use({ stored: await statsOf(lab), watchers: [{ url: WATCHED, count: watchers }] });
  } finally {
    for (const watch of watches) watch.close();
    await lab.admin.request(STORED, { method: 'DELETE' });
  }
}

/** A row's `observed`. */
export async function priceOf(lab: Lab, { method, url, user, groups }: FlowRequest): Promise<object> {
  const options = { method, body: method === 'GET' ? undefined : {} };
  const { level, additionalLatency, ...seats } = await estimateOf(lab, { name: user, groups }, url, options);
  return { priorityLevel: level, ...seats, additionalLatencyMs: additionalLatency / MILLISECOND };
}

async function statsOf(lab: Lab): Promise<CountedLoad['stored']> {
  const samples = (await metricsOf(lab, SIZE, ...COUNTS)).filter(
    (sample) => resourceOf(sample) === 'configmaps',
  );
  const count = samples.find(({ name }) => name !== SIZE)?.value ?? 0;
  const bytes = samples.find(({ name, value }) => name === SIZE && value > 0)?.value;
  return { count, averageBytes: bytes && bytes / count };
}
