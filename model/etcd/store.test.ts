import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createCatalog, holds } from '../objects/catalog.ts';
import { forgetThrough, record, viewAt } from '../objects/history.ts';
import { select } from '../objects/select.ts';
import { sameObjects } from '../objects/view.ts';
import { smallSetup } from '../testing/clusters.ts';
import { compact } from './compaction.ts';
import { defragment, ENTRY_OVERHEAD, takeRevision, usedBytes } from './space.ts';
import { steadyStore } from './store.ts';

const OBJECTS = 12;
const BYTES = 1000;
const setup = smallSetup({
  nodes: 3,
  resources: { pods: { objects: OBJECTS, objectSize: BYTES, namespaces: 2 } },
});
const PODS = setup.resources.findIndex(({ name }) => name === 'pods');
const TARGETS = [
  {},
  { namespace: 'a' },
  { fieldSelector: 'spec.nodeName=node-1' },
  { labelSelector: 'app=web', matches: 0.4 },
  { namespace: 'b', labelSelector: 'app=web', matches: 0.5 },
  { namespace: 'a', fieldSelector: 'metadata.name=web' },
];

/** The naive store keeps a whole copy of every object's revision, at every revision. */
function begin() {
  const store = steadyStore(setup, 0, 1);
  compact(store, store.revision, store.supersededBytes);
  const catalog = createCatalog(setup);
  const selections = TARGETS.map((target) => select(catalog, setup.resources, { resource: PODS, ...target }));
  const objects = new Map(Array.from({ length: OBJECTS }, (_, object) => [object, 0]));
  const model = {
    copies: [{ revision: store.revision, objects }],
    otherBytes: store.liveBytes - OBJECTS * (BYTES + ENTRY_OVERHEAD),
    file: store.fileBytes,
  };
  return { model, real: { store, catalog, selections } };
}
type Model = ReturnType<typeof begin>['model'];
type Real = ReturnType<typeof begin>['real'];

/** Every version that some kept revision shows takes space once. */
function naiveUsed({ copies, otherBytes }: Model) {
  const versions = new Set(copies.flatMap(({ objects }) => [...objects].map((entry) => entry.join('@'))));
  return otherBytes + versions.size * (BYTES + ENTRY_OVERHEAD);
}

function command(name: string, check: (model: Model) => boolean, act: (model: Model, real: Real) => void) {
  const run = (model: Model, real: Real) => {
    act(model, real);
    model.file = Math.max(model.file, naiveUsed(model));
    expect(real.store.revision).toBe(model.copies.at(-1)!.revision);
    expect(usedBytes(real.store)).toBe(naiveUsed(model));
    expect(real.store.fileBytes).toBe(model.file);
  };
  return { check, run, toString: () => name };
}

const write = (object: number, deletes: boolean) =>
  command(
    `${deletes ? 'delete' : 'put'} ${object}`,
    ({ copies }) => !deletes || copies.at(-1)!.objects.has(object),
    ({ copies }, { store, catalog }) => {
      const objects = new Map(copies.at(-1)!.objects);
      const existed = objects.has(object);
      const revision = takeRevision(store, existed ? BYTES : 0, deletes ? 0 : BYTES);
      const change = record(catalog, PODS, {
        at: 0,
        store: 'core',
        resource: 'pods',
        revision,
        object,
        edit: true,
        bytes: BYTES,
        deletes,
      });
      expect(change.type).toBe(deletes ? 'deleted' : existed ? 'modified' : 'added');
      if (deletes) objects.delete(object);
      else objects.set(object, revision);
      copies.push({ revision: copies.at(-1)!.revision + 1, objects });
    },
  );

const compare = (target: number, first: number, second: number) =>
  command(
    `compare selection ${target} at ${first} and ${second}`,
    () => true,
    ({ copies }, { catalog, selections }) => {
      const selection = catalog.selections[selections[target]];
      const [one, other] = [first, second].map((place) => {
        const { revision, objects } = copies[place % copies.length];
        const held = [...objects].filter(([object]) => holds(catalog.collections[PODS], selection, object));
        return { view: viewAt(catalog, selection, revision), held: held.sort(([a], [b]) => a - b) };
      });
      expect(one.view.count).toBe(one.held.length);
      const untouched = ({ held }: typeof one) => held.filter(([, revision]) => revision === 0).length;
      const same = String(one.held) === String(other.held);
      // Only later views can lack an untouched object, so equal counts of them mean equal sets.
      if (same || untouched(one) === untouched(other)) expect(sameObjects(one.view, other.view)).toBe(same);
      else expect(sameObjects(one.view, other.view)).toBe(false);
    },
  );

const compactAll = command(
  'compact',
  () => true,
  (model, { store, catalog }) => {
    compact(store, store.revision, store.supersededBytes);
    forgetThrough(catalog.collections[PODS], store.revision);
    model.copies = model.copies.slice(-1);
  },
);

const defragmentFile = command(
  'defragment',
  () => true,
  (model, { store }) => {
    defragment(store, setup.stores[0], 0);
    model.file = naiveUsed(model);
  },
);

test('revisions, views and space agree with a store that keeps whole copies', () => {
  const commands = fc.commands<Model, Real>(
    [
      fc.tuple(fc.nat(OBJECTS + 3), fc.boolean()).map(([object, deletes]) => write(object, deletes)),
      fc.nat(OBJECTS + 3).map((object) => write(object, false)),
      fc.tuple(fc.nat(TARGETS.length - 1), fc.nat(40), fc.nat(40)).map((drawn) => compare(...drawn)),
      fc.constantFrom(compactAll, defragmentFile),
    ],
    { maxCommands: 60, size: 'max' },
  );
  fc.assert(
    fc.property(commands, (sequence) => fc.modelRun(begin, sequence)),
    { seed: 1, numRuns: 60 },
  );
});
