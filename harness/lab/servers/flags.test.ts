import { expect, test } from 'vitest';
import { chooseFlags, overriddenResources } from './flags.ts';

test('only flags without an address or a path are passed on', () => {
  const flags = {
    'request-timeout': '30s --bind-address=0.0.0.0',
    'bind-address': '0.0.0.0',
    'audit-log-path': '/var/log/audit.log',
    'etcd-servers-overrides': '/events#http://127.0.0.1:1',
    'event-ttl': '1h\0',
  };
  expect(chooseFlags('kube-apiserver', flags)).toEqual({
    args: ['--request-timeout=30s --bind-address=0.0.0.0'],
    leftOut: ['bind-address', 'audit-log-path', 'event-ttl'],
  });
  expect(
    chooseFlags('etcd', { 'wal-dir': '/mnt/wal', 'data-dir': '/mnt', 'election-timeout': '2000' }),
  ).toEqual({
    args: ['--election-timeout=2000'],
    leftOut: ['data-dir'],
  });
});

test('overrides keep their resources and lose their servers', () => {
  const overrides = '/events#http://a;http://b,http://c,coordination.k8s.io/leases#http://d';
  expect(overriddenResources({ 'etcd-servers-overrides': overrides })).toEqual([
    '/events',
    'coordination.k8s.io/leases',
  ]);
  expect(overriddenResources({})).toEqual([]);
});
