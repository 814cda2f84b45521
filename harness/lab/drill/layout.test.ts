import { describe, expect, it } from 'vitest';
import { SECOND } from '../../../model/kernel/units.ts';
import { apiRequest, NONE, type Caller } from '../../../model/protocol.ts';
import { parseCluster } from '../../config/cluster/load.ts';
import { resolveCluster } from '../../config/cluster/resolve.ts';
import { layoutFor } from './herd.ts';
import { Holding } from './holding.ts';
import { objectNumber } from './layout.ts';

const informers = [
  { resource: 'pods', namespace: 'team-$(INDEX)' },
  { resource: 'pods', labelSelector: 'app=web', matches: '30%' },
  { resource: 'pods', fieldSelector: 'spec.nodeName=$(NODE_NAME)', labelSelector: 'a=b', matches: '50%' },
  { resource: 'configmaps', namespace: 'team-0', fieldSelector: 'metadata.name=settings' },
];
const clients = [{ name: 'Any Name', replicas: 3, leaderElection: true, informers }];
const layout = layoutFor(
  resolveCluster(parseCluster({ kubernetesVersion: '1.34', nodes: 4, clients })).setup,
);
const realObjects = (resource: number) =>
  layout.initialObjects(resource).map((object) => layout.creation(resource, object).body);

describe('the layout of real objects', () => {
  it('gives each selection as many as it has in the model', () => {
    const { selections, views } = layout.catalog;
    const ofDeclared = selections.filter(({ resource }) =>
      ['pods', 'nodes', 'services', 'configmaps'].includes(layout.resources[resource].name),
    );
    const counts = ofDeclared.map((one) =>
      realObjects(one.resource).filter((item) => layout.selects(one, item)),
    );
    expect(counts.map(({ length }) => length)).toEqual(ofDeclared.map(({ id }) => views[id].count));
  });

  it('reads back the number of each, and none of a stranger', () => {
    for (const resource of layout.resources.keys()) {
      expect(realObjects(resource).map(objectNumber)).toEqual(layout.initialObjects(resource));
    }
    expect(objectNumber({ apiVersion: 'v1', kind: 'Service', metadata: { name: 'kubernetes' } })).toBe(NONE);
  });

  it('tells an unset version from "0"', () => {
    const caller = { selection: layout.catalog.selections.findIndex(({ node }) => node === 2) } as Caller;
    const pods = '/api/v1/pods?';
    const onNode = 'fieldSelector=spec.nodeName%3Dnode-2';
    expect(layout.readUrl(apiRequest(0, 0, caller, 'list', { timeout: SECOND }))).toBe(pods + onNode);
    expect(layout.readUrl(apiRequest(0, 0, caller, 'list', { resourceVersion: 0, limit: 500 }))).toBe(
      `${pods}${onNode}&resourceVersion=0&limit=500`,
    );
    expect(layout.readUrl(apiRequest(0, 0, caller, 'watch', { resourceVersion: 7, timeout: 1 }))).toBe(
      `${pods}watch=true&${onNode}&resourceVersion=7&timeoutSeconds=1`,
    );
  });
});

describe('what a client holds', () => {
  const pod = (name: string, resourceVersion: string) => ({
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name, resourceVersion },
  });

  it('has the digest of a list after the events that lead to it, and another if one is missed', () => {
    const holding = new Holding([pod('a', '1'), pod('b', '2')]);
    const listed = new Holding([pod('c', '5'), pod('a', '3')]).view().digest;
    const missedOne = holding.view().digest + holding.take(pod('b', '4'), true) + holding.take(pod('c', '5'));
    expect(missedOne | 0).not.toBe(listed);
    expect((missedOne + holding.take(pod('a', '3'))) | 0).toBe(listed);
  });
});
