import fc from 'fast-check';
import { expect, test } from 'vitest';
import { mix, randomStream } from '../kernel/random.ts';
import { NONE } from '../protocol.ts';
import { DELETED, digestOf, exists, versionOf } from './catalog.ts';
import {
  anyObject,
  changesAfter,
  existedAt,
  forgetThrough,
  newObject,
  placeAfter,
  viewAt,
} from './history.ts';
import { labelled, named, onNode, shelf } from './testing/shelf.ts';
import { copyView, emptyView, sameObjects } from './view.ts';

/** Each target, with the objects that it holds spelled out. */
const TARGETS: [object, (object: number) => boolean][] = [
  [named('web', 'a'), (object) => object === 0],
  [{}, () => true],
  [{ namespace: 'a' }, (object) => object % 3 === 0],
  [{ namespace: 'b' }, (object) => object % 3 === 1],
  [onNode(1), (object) => object % 4 === 1],
  [{ ...onNode(0), namespace: 'b' }, (object) => object % 12 === 4],
  [labelled(0.25), (object) => object % 4 === 3],
  [{ ...labelled(0.5), namespace: 'b' }, (object) => object % 6 === 4],
];

test('views, changes and the past agree with whole copies of the objects, for early and late selections', () => {
  const write = fc.record({ object: fc.nat(17), deletes: fc.boolean(), edit: fc.boolean() });
  fc.assert(
    fc.property(fc.array(write, { maxLength: 25, size: 'max' }), (writes) => {
      const [early, late] = [shelf(), shelf()];
      const selections = TARGETS.map(([target]) => early.select(target));
      const objects = new Map(Array.from({ length: 12 }, (_, object) => [object, 0]));
      const done: typeof writes = [];
      const copy = () => ({
        there: Array.from({ length: 19 }, (_, object) => objects.has(object)),
        views: TARGETS.map(([, held]) => {
          const own = [...objects].filter(([object]) => held(object));
          const changes = done.filter(({ object }) => held(object));
          return {
            count: own.length,
            digest: own.reduce((sum, [object, at]) => (sum + (at && mix(object, at))) | 0, 0),
            deletes: changes.filter(({ deletes }) => deletes).length,
            edits: changes.filter(({ edit }) => edit).length,
          };
        }),
      });
      const copies = [copy()];
      for (const { object, edit, deletes: wanted } of writes) {
        const deletes = wanted && objects.has(object);
        const { type, selections: holders } = early.write(object, { deletes, edit });
        late.write(object, { deletes, edit });
        expect([type, selections.map(({ id }) => holders.includes(id))].join()).toBe(
          [
            deletes ? 'deleted' : objects.has(object) ? 'modified' : 'added',
            TARGETS.map(([, held]) => held(object)),
          ].join(),
        );
        if (deletes) objects.delete(object);
        else objects.set(object, 100 + copies.length);
        done.push({ object, deletes, edit });
        copies.push(copy());
      }
      const past = copies.map(({ there }, at) => ({
        there: there.map((_, object) => existedAt(early.collection, object, 100 + at)),
        views: selections.map((selection) => viewAt(early.catalog, selection, 100 + at)),
      }));
      expect(JSON.stringify(past)).toBe(JSON.stringify(copies));
      expect(early.collection.count).toBe(objects.size);
      expect(TARGETS.map(([target]) => late.select(target)).map(({ id }) => late.catalog.views[id])).toEqual(
        copy().views.map((view) => ({ ...view, deletes: 0, edits: 0 })),
      );
    }),
    { seed: 1, numRuns: 30 },
  );
});

test('a change says what was written, and the object takes its revision', () => {
  const { write, collection } = shelf();
  expect(write(2, { edit: false })).toMatchObject({
    kind: 'commit',
    alike: [],
    at: 5,
    store: 'core',
    resource: 'pods',
    revision: 101,
    object: 2,
    edit: false,
    bytes: 9,
  });
  write(3, { deletes: true });
  expect([2, 3, 11, 12].map((object) => versionOf(collection, object))).toEqual([101, DELETED, 0, DELETED]);
  expect([digestOf(2, 0), digestOf(2, DELETED)]).toEqual([0, 0]);
});

test('a selection that is made between two writes to a named object gets the second', () => {
  const { select, write } = shelf();
  const name = select(named('web', 'a'));
  const first = write(name.object);
  const all = select();
  expect(write(name.object).selections.toSorted()).toEqual([name.id, all.id]);
  expect(first.selections).toEqual([name.id]);
});

test('a named object beyond the declared ones is there from the start, and adds to no count', () => {
  const { select, write, catalog, collection } = shelf({ perNode: true });
  const [all, lease] = [select(), select(named('scheduler', 'a'))];
  expect([write(lease.object).type, write(lease.object).type]).toEqual(['modified', 'modified']);
  expect([all, lease].map(({ id }) => catalog.views[id].count)).toEqual([12, 1]);
  expect([exists(collection, lease.object), newObject(collection, all)]).toEqual([true, 12]);
});

test('the log gives and forgets changes by revision, that revision itself being the past', () => {
  const { write, collection } = shelf();
  for (const object of [0, 1, 2, 3, 4]) write(object);
  const after = (revision: number) => changesAfter(collection, revision).map((change) => change.revision);
  expect([100, 101, 102, 103, 104, 105, 106].map((at) => placeAfter(collection.log, at))).toEqual([
    0, 1, 2, 3, 4, 5, 5,
  ]);
  expect([101, 104].map((at) => placeAfter(collection.log, at, 3))).toEqual([3, 4]);
  expect(after(103)).toEqual([104, 105]);
  forgetThrough(collection, 102);
  expect(after(0)).toEqual([103, 104, 105]);
});

test.each([
  [{}, [12, 13, 14]],
  [{ namespace: 'a' }, [12, 15, 18]],
  [{ namespace: 'b' }, [13, 16, 19]],
  [onNode(3), [15, 19, 23]],
  [named('web', 'a'), [0, 0, 0]],
])('the objects created for %j are %j', (target, objects) => {
  const { select, write, collection } = shelf();
  select({ namespace: 'a' });
  expect(objects.map(() => write(newObject(collection, select(target))).object)).toEqual(objects);
});

test("a node's first object is the one with its number, and a deleted object's number is not used again", () => {
  const { select, write, collection } = shelf({ objects: 0 });
  expect(newObject(collection, select(onNode(3)))).toBe(3);
  write(3);
  write(3, { deletes: true });
  write(1);
  expect(newObject(collection, select())).toBe(4);
});

test.each([
  [{}, [0, 1, 2, 4, 5, 6, 8, 9, 10, 11, 15]],
  [{ namespace: 'a' }, [0, 6, 9, 15]],
  [onNode(3), [11, 15]],
  [labelled(0.5), [1, 5, 9, 11, 15]],
  [{ ...onNode(3), ...labelled(0.1) }, [NONE]],
  [named('web', 'a'), [0]],
])('with 3 and 7 deleted and 15 added, any object of %j is one of %j', (target, objects) => {
  const { select, write, catalog } = shelf();
  const selection = select(target);
  for (const object of [3, 7]) write(object, { deletes: true });
  write(15);
  const random = randomStream(1, 'test');
  expect(new Set(Array.from({ length: 150 }, () => anyObject(catalog, selection, random)))).toEqual(
    new Set(objects),
  );
});

test('the objects of a selection are picked equally often', () => {
  const { select, catalog } = shelf();
  const [selection, random] = [select(onNode(3)), randomStream(1, 'test')];
  const picks = Array.from({ length: 900 }, () => anyObject(catalog, selection, random));
  const counts = [3, 7, 11].map((object) => picks.filter((pick) => pick === object).length);
  expect(counts.filter((count) => Math.abs(count - 300) > 50)).toEqual([]);
});

test('a name stands for its object even when that is gone', () => {
  const { select, write, catalog } = shelf();
  const selection = select(named('web', 'a'));
  write(0, { deletes: true });
  expect(anyObject(catalog, selection, randomStream(1, 'test'))).toBe(0);
});

test('two views show the same objects when count and digest agree, whatever led to them', () => {
  const view = { count: 1, digest: 2, deletes: 3, edits: 4 };
  const others = [{ deletes: 0, edits: 0 }, { count: 0 }, { digest: 0 }];
  expect(others.map((other) => sameObjects(view, { ...view, ...other }))).toEqual([true, false, false]);
  expect(copyView(view)).toEqual(view);
  expect(copyView(view)).not.toBe(view);
  expect(emptyView()).toEqual({ count: 0, digest: 0, deletes: 0, edits: 0 });
});
