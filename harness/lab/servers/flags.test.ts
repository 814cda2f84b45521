import { expect, test } from 'vitest';
import { overriddenResources, safeArguments } from './flags.ts';

test('only flags without an address or a path are passed on', () => {
  const flags = {
    'request-timeout': '30s --bind-address=0.0.0.0',
    'bind-address': '0.0.0.0',
    'audit-log-path': '/var/log/audit.log',
    'etcd-servers-overrides': '/events#http://127.0.0.1:1',
    'event-ttl': '1h\0',
  };
  const etcdFlags = { 'wal-dir': '/mnt/wal', 'data-dir': '/mnt', 'election-timeout': '2000' };
  const notes: string[] = [];
  expect(safeArguments('kube-apiserver', flags, notes)).toEqual([
    '--request-timeout=30s --bind-address=0.0.0.0',
  ]);
  expect(safeArguments('etcd', etcdFlags, notes)).toEqual(['--election-timeout=2000']);
  expect(notes).toEqual([
    'The lab ran kube-apiserver without --bind-address, --audit-log-path, --event-ttl.',
    'The lab ran etcd without --data-dir.',
  ]);
});

test('overrides keep their resources and lose their servers', () => {
  const overrides = '/events#http://a;http://b,http://c,coordination.k8s.io/leases#http://d';
  expect(overriddenResources({ 'etcd-servers-overrides': overrides })).toEqual([
    '/events',
    'coordination.k8s.io/leases',
  ]);
  expect(overriddenResources({})).toEqual([]);
});
