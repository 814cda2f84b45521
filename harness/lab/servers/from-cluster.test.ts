import { expect, test } from 'vitest';
import { parseCluster } from '../../config/cluster/load.ts';
import { labOptionsFor } from './from-cluster.ts';

const optionsFor = (fields) => labOptionsFor(parseCluster({ kubernetesVersion: '1.34', ...fields }));

test('a bare cluster gets one etcd that allows consistent reads, and an old etcd does not', () => {
  expect(optionsFor({})).toMatchObject({ etcdCapable: true, eventsEtcdFlags: undefined, manifests: [] });
  expect(optionsFor({ etcd: { version: '3.5.9' } }).etcdCapable).toBe(false);
});

test('an override gets a second etcd with its own flags, and only flow control is applied', () => {
  const options = optionsFor({
    apiServers: { flags: { 'etcd-servers-overrides': '/events#https://events.example.com:2379' } },
    etcd: {
      flags: { 'quota-backend-bytes': 2e9 },
      overrides: { events: { flags: { 'quota-backend-bytes': 1e9 } } },
    },
    manifests: [
      {
        apiVersion: 'flowcontrol.apiserver.k8s.io/v1',
        kind: 'PriorityLevelConfiguration',
        metadata: { name: 'tenants' },
        spec: { type: 'Limited', limited: { limitResponse: { type: 'Reject' } } },
      },
      {
        apiVersion: 'apiregistration.k8s.io/v1',
        kind: 'APIService',
        metadata: { name: 'v1.iot.example.com' },
        spec: { group: 'iot.example.com', version: 'v1', service: { namespace: 'iot', name: 'api' } },
      },
    ],
  });
  expect(options.etcdFlags).toEqual({ 'quota-backend-bytes': '2000000000' });
  expect(options.eventsEtcdFlags).toEqual({ 'quota-backend-bytes': '1000000000' });
  expect(options.manifests?.map(({ metadata }) => metadata.name)).toEqual(['tenants']);
});
