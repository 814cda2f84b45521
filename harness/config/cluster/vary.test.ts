import { describe, expect, test } from 'vitest';
import { parseCluster } from './load.ts';
import { resolveCluster } from './resolve.ts';
import { clusterOf, loadFiles } from './testing/files.ts';
import { withFleet, withRelease } from './vary.ts';

describe('withRelease', () => {
  const text = [
    'kubernetesVersion: 1.34',
    'apiServers:',
    '  flags:',
    '    feature-gates: WatchList=true,WatchCacheInitializationPostStartHook=true',
    '    storage-initialization-timeout: 2m',
  ].join('\n');

  test('refuses what a real server of that release would, at its line', async () => {
    const cluster = await loadFiles({ 'cluster.yaml': text });
    expect(withRelease(cluster, '1.37').kubernetesVersion).toBe('1.37');
    expect(() => withRelease(cluster, '1.30')).toThrow(
      /cluster.yaml:4:5: .*1.30 has no feature gate "WatchCacheInit/,
    );
    expect(() => resolveCluster(cluster, { upgradeTo: '1.30' })).toThrow('1.30 has no such flag');
    expect(() => withRelease(cluster, '1.99')).toThrow('1.30 to 1.38');
  });

  test('can leave such gates and flags out, and says which', async () => {
    const dropped: string[] = [];
    const older = withRelease(await loadFiles({ 'cluster.yaml': text }), '1.30', {
      onDropped: (what) => dropped.push(what),
    });
    expect(older.apiServers?.flags).toEqual({ 'feature-gates': 'WatchList=true' });
    expect(dropped).toEqual([
      expect.stringContaining('--storage-initialization-timeout'),
      expect.stringContaining('WatchCacheInitializationPostStartHook=true'),
    ]);
  });

  test('makes a cluster on an old release runnable', () => {
    const cluster = withRelease(clusterOf({ kubernetesVersion: '1.28' }), '1.33');
    expect(resolveCluster(cluster).setup.server.behavior.release.name).toBe('1.33');
  });
});

describe('withFleet', () => {
  const cluster = clusterOf({
    nodes: 2000,
    resources: { nodes: { objects: 2000 }, leases: { objects: 2030 } },
    clients: [
      {
        name: 'ci',
        replicas: 900,
        polls: [{ resource: 'secrets', namespace: 'ci-$(INDEX)', interval: '5s' }],
      },
      { name: 'agent', replicas: 'per-node' },
    ],
  });
  const full = resolveCluster(cluster).setup;

  test.each([
    [0.1, 200, 90],
    [0, 1, 1],
  ])('at %f it scales nodes and replicas, and nothing else', (share, nodes, replicas) => {
    // Through a file's checks, since a shrunk cluster is saved with its scenario.
    const { setup } = resolveCluster(parseCluster(withFleet(cluster, share)));
    const counts: Record<string, number> = { nodes, leases: nodes + 30 };
    expect(setup).toEqual({
      ...full,
      nodes,
      resources: full.resources.map((r) => ({ ...r, objects: counts[r.plural] ?? r.objects })),
      clients: full.clients.map((client) => (client.name === 'ci' ? { ...client, replicas } : client)),
    });
  });
});
