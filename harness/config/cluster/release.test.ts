import { expect, test } from 'vitest';
import { parseCluster } from './load.ts';
import { resolveCluster } from './resolve.ts';

test.each([
  ['1.37', undefined, 'watch-list'],
  ['1.37', false, 'list'],
  ['1.34', undefined, 'list'],
  ['1.34', true, 'watch-list'],
])('kubelets of %s with WatchListClient %s start with a %s', (kubernetesVersion, WatchListClient, start) => {
  const kubelet = { featureGates: WatchListClient === undefined ? {} : { WatchListClient } };
  const { clients } = resolveCluster(parseCluster({ kubernetesVersion, kubelet })).setup;
  expect(clients.find(({ name }) => name === 'kubelet')!.profile.informer.start).toBe(start);
});
