import { expect, test } from 'vitest';
import { NONE } from '../protocol.ts';
import { exists } from './catalog.ts';
import { labelled, named, onNode, shelf } from './testing/shelf.ts';

const ALL = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11];

test.each([
  [{}, ALL],
  [{ matches: 0.5 }, ALL],
  [{ labelSelector: 'app' }, ALL],
  [{ namespace: 'a' }, [0, 3, 6, 9]],
  [onNode(0), [0, 4, 8]],
  [onNode(3), [3, 7, 11]],
  [onNode(12), []],
  [{ ...onNode(1), namespace: 'a' }, [9]],
  [labelled(0), []],
  [labelled(0.25), [3, 7, 11]],
  [labelled(0.3), [3, 6, 9]],
  [{ ...labelled(0.5), namespace: 'a' }, [3, 9]],
  [{ ...labelled(0.5), ...onNode(2) }, [6]],
  [{ fieldSelector: 'status.phase=Running', matches: 0.5 }, [1, 3, 5, 7, 9, 11]],
  [{ fieldSelector: 'status.phase=Running, spec.nodeName == node-2' }, [2, 6, 10]],
  [{ fieldSelector: 'spec.nodeName!=node-2' }, ALL],
  [named('web', 'a'), [0]],
])('of 12 objects on 4 nodes in 3 namespaces, %j selects %j', (target, objects) => {
  const { select, members, catalog } = shelf();
  const selection = select(target);
  expect(members(selection)).toEqual(objects);
  expect(catalog.views[selection.id]).toEqual({ count: objects.length, digest: 0, deletes: 0, edits: 0 });
});

test.each(['worker', 'my-node-2', 'node-2b', 'node-'])('the unknown node %s stands for the first', (node) => {
  expect(shelf().select({ fieldSelector: `spec.nodeName=${node}` }).node).toBe(0);
});

test('equal targets share a selection, and a difference in any field makes another', () => {
  const { select } = shelf();
  const targets = [
    {},
    { resource: 1 },
    { namespace: 'a' },
    { fieldSelector: 'a' },
    { labelSelector: 'a' },
    { labelSelector: 'b' },
    { labelSelector: 'a', matches: 0.5 },
  ];
  const ids = () => targets.map((target) => select(target).id);
  const first = ids();
  expect([new Set(first).size, ids()]).toEqual([targets.length, first]);
  expect(select({ namespace: '', fieldSelector: '', labelSelector: '', matches: 1 }).id).toBe(first[0]);
});

test('a cluster-scoped resource ignores the namespace', () => {
  const { select } = shelf({ namespaces: 0 });
  expect(select({ namespace: 'a' })).toMatchObject({ id: select().id, namespace: '', namespaceIndex: NONE });
});

test('namespaces take the declared ones in turn, for each resource apart, and keep them', () => {
  const { select } = shelf();
  expect([...'abacd'].map((namespace) => select({ namespace }).namespaceIndex)).toEqual([0, 1, 0, 2, 0]);
  expect(select({ namespace: 'b', ...labelled(1) })).toMatchObject({ namespace: 'b', namespaceIndex: 1 });
  expect(select({ namespace: 'c', resource: 1 }).namespaceIndex).toBe(0);
});

test('a selection is filtered by either kind of selector, and not by a namespace', () => {
  const { select } = shelf();
  const targets = [{}, { namespace: 'a' }, labelled(1), onNode(1)];
  expect(targets.map((target) => select(target).filtered)).toEqual([false, false, true, true]);
  expect(select()).toMatchObject({ name: '', object: NONE, node: NONE, share: 1 });
});

test.each([
  ['everything for no selector', 3, {}, {}],
  ['everything for a node', 3, onNode(1), {}],
  ['the namespace for a label in it', 3, { namespace: 'a', ...labelled(0.5) }, { namespace: 'a' }],
  ['everything for a name in any namespace', 3, named('web'), {}],
  ['one key for a name in a namespace', 3, named('web', 'a'), named('web', 'a')],
  ['one key for a cluster-scoped name', 0, named('web'), named('web')],
  ['everything for a cluster-scoped label', 0, labelled(0.5), {}],
])('etcd reads %s', (_, namespaces, target, range) => {
  const { select } = shelf({ namespaces });
  expect(select(target).range).toBe(select(range).id);
});

test('names take the declared objects while there are any, and then numbers of their own', () => {
  const { select, collection, catalog } = shelf({ objects: 2 });
  const selections = [named('x', 'a'), named('x', 'b'), named('y', 'a'), named('node-1', 'a')].map(select);
  const objects = selections.map(({ object }) => object);
  expect(selections.map(({ name }) => name)).toEqual(['x', 'x', 'y', 'node-1']);
  expect(objects.slice(0, 2)).toEqual([0, 1]);
  expect(new Set(objects.filter((object) => object < NONE)).size).toBe(2);
  expect(selections.map(({ id }) => catalog.views[id].count)).toEqual([1, 1, 1, 1]);
  expect(exists(collection, NONE)).toBe(false);
  expect(select({ ...named('x', 'b'), ...labelled(1) }).object).toBe(1);
  expect(select({ ...named('x', 'b'), resource: 1 }).object).toBe(0);
});

test("of a resource with one object for each node, a node's name means its own, and no other name takes one", () => {
  const { select } = shelf({ perNode: true });
  expect([0, 11, 250].map((node) => select(named(`node-${node}`, 'a')).object)).toEqual([0, 11, 250]);
  expect(select(named('scheduler', 'a')).object).toBeLessThan(NONE);
});

test('a cluster with no nodes still has one place for its objects', () => {
  const { select, members } = shelf({}, 0);
  expect(members(select(onNode(0)))).toEqual(ALL);
});

test('a billion untouched objects are counted, not visited', () => {
  const { select, catalog } = shelf({ objects: 1e9 });
  expect(catalog.views[select(labelled(0.25)).id].count).toBe(2.5e8);
});

test.each([12, 0])('of %i declared objects, a named one is in its own namespace and no other', (objects) => {
  const { select, write } = shelf({ objects });
  const [a, b] = ['a', 'b'].map((namespace) => select({ namespace }).id);
  for (const name of ['x', 'y']) {
    const { selections } = write(select(named(name, 'b')).object);
    expect([selections.includes(a), selections.includes(b)]).toEqual([false, true]);
  }
});

test('a selection made after a write to an undeclared object has the digest of one made before', () => {
  const { select, write, catalog } = shelf({ objects: 0 });
  const early = select({ labelSelector: 'early' });
  write(select(named('x', 'a')).object);
  const late = select({ labelSelector: 'late' });
  expect(catalog.views[late.id].digest).toBe(catalog.views[early.id].digest);
  expect(catalog.views[late.id].digest).not.toBe(0);
});
