import { expect, test } from 'vitest';
import { SECOND } from '../../../model/kernel/units.ts';
import { etcdCharts } from './etcd-charts.ts';

const fetched = (labels: Record<string, string>, perSecond: number) => ({
  name: 'apiserver_storage_list_fetched_objects_total',
  labels: new Map(Object.entries(labels)),
  file: 'metrics.txt',
  points: [0, 10].map((at) => ({ at: at * SECOND, value: at * perSecond })),
});

test("what the watch cache reads is not drawn as etcd's scans", () => {
  const series = [fetched({}, 1), fetched({ storage: 'etcd' }, 20), fetched({ storage: 'watchcache' }, 300)];
  expect(etcdCharts(series, { from: 0, stepSeconds: 10, points: 1 })).toMatchObject([
    { id: 'etcd-scanned', series: [{ values: [21] }] },
  ]);
});
