import { expect, test } from 'vitest';
import { parseScenario } from './scenario-file.ts';
import { clusterOf } from './testing/files.ts';

const crd = (plural: string, versions?: object[]) => ({
  kind: 'CustomResourceDefinition',
  metadata: { name: `${plural}.example.com` },
  spec: { group: 'example.com', names: { plural }, versions },
});
const selecting = (resource: string, fieldSelector: string) => ({
  manifests: [crd('shirts', [{ selectableFields: [{ jsonPath: '.spec.color' }] }]), crd('hats')],
  clients: [{ name: 'a', informers: [{ resource, fieldSelector }] }],
});

test.each([
  ['pods', 'status.phase!=Failed, spec.nodeName=$(NODE_NAME)'],
  ['jobs', 'status.successful==1,metadata.namespace=a'],
  ['shirts.example.com', 'spec.color=red'],
  ['hats.example.com', 'spec.size=7'],
])('%s can be selected by %s', (resource, selector) => {
  expect(clusterOf(selecting(resource, selector)).clients?.[0].informers?.[0].fieldSelector).toBe(selector);
});

test.each([
  [
    'pods',
    'spec.nodename=a',
    'fieldSelector: pods cannot be selected by "spec.nodename"; did you mean "spec.nodeName"?',
  ],
  ['configmaps', 'spec.nodeName=a', 'the choices are metadata.name, metadata.namespace'],
  ['nodes', 'metadata.namespace=a', 'nodes cannot be selected by "metadata.namespace"'],
  ['pods', 'status.phase in (Running)', 'expected terms such as'],
  ['shirts.example.com', 'spec.size=7', 'cannot be selected by "spec.size"'],
  ['hats.example.com', 'metadata.Name=a', 'did you mean "metadata.name"?'],
])('%s cannot be selected by %s', (resource, selector, message) => {
  expect(() => clusterOf(selecting(resource, selector))).toThrow(message);
});

test('a scenario that was saved with what a cluster file may not have still opens', () => {
  const apiServers = { flags: { 'emulated-version': '1.29' } };
  const cluster = { kubernetesVersion: '1.34', apiServers, ...selecting('pods', 'spec.nodename=a') };
  expect(parseScenario({ seed: 1, commands: [], cluster }).cluster.clients).toEqual(cluster.clients);
});
