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

test("--emulated-version gives the gates of that release, as a real 1.34 reported them, and the program's other ways", () => {
  const serverWith = (flags: object) =>
    resolveCluster(parseCluster({ kubernetesVersion: '1.34', apiServers: { flags } })).setup.server;
  const { behavior, flowControl } = serverWith({ 'emulated-version': '1.31' });
  expect(Object.keys(behavior.gates).filter((gate) => behavior.gates[gate])).toEqual([
    'ResilientWatchCacheInitialization',
    'ConsistentListFromCache',
    'SeparateCacheWatchRPC',
  ]);
  expect(flowControl).toEqual(serverWith({}).flowControl);
  const unlocked = serverWith({
    'emulated-version': '1.33.0',
    'feature-gates': 'ConsistentListFromCache=false',
  });
  expect(unlocked.behavior.consistentLists).toBe(false);
});
