/** Changing objects, and looking back at what they were. */
import { invariant } from '../kernel/invariant.ts';
import { between, type Random } from '../kernel/random.ts';
import { NONE, type Change, type View } from '../protocol.ts';
import { DELETED, digestOf, exists, firstOf, holds, namespaceOf, strideOf, versionOf } from './catalog.ts';
import type { Catalog, Collection, Selection } from './catalog.ts';
import { applyChange, copyView } from './view.ts';

export interface Write extends Pick<
  Change,
  'at' | 'store' | 'resource' | 'revision' | 'object' | 'edit' | 'bytes'
> {
  readonly deletes: boolean;
}

/** Applies a write to the objects of `resource`, an index, and to every view that holds the object. */
export function record(catalog: Catalog, resource: number, write: Write): Change {
  const collection = catalog.collections[resource];
  const { object, revision, deletes } = write;
  const before = versionOf(collection, object);
  const after = (collection.revisions[object] = deletes ? DELETED : revision);
  const existed = before !== DELETED;
  collection.count += (deletes ? 0 : 1) - (existed ? 1 : 0);
  if (object >= collection.nextObject) collection.nextObject = object + 1;
  const change: Change = {
    kind: 'commit',
    at: write.at,
    store: write.store,
    resource: write.resource,
    revision,
    object,
    type: deletes ? 'deleted' : existed ? 'modified' : 'added',
    edit: write.edit,
    digest: (digestOf(object, after) - digestOf(object, before)) | 0,
    bytes: write.bytes,
    selections: selectionsHolding(catalog, collection, object),
  };
  for (const selection of change.selections) applyChange(catalog.views[selection], change);
  invariant(isAfter(change, collection.log), 'revisions rise');
  collection.log.push(change);
  return change;
}

export function isAfter({ revision }: Change, earlier: readonly Change[]): boolean {
  return earlier.length === 0 || revision > earlier[earlier.length - 1].revision;
}

/** A named object, such as a lease, is written over and over, so the answer for it is kept. */
function selectionsHolding(catalog: Catalog, collection: Collection, object: number): readonly number[] {
  const known = (collection.holders ??= {})[object] as readonly number[] | undefined;
  if (known !== undefined) return known;
  const found: number[] = [];
  addHolding(found, collection.unpinned, catalog, collection, object);
  addHolding(found, collection.byObject[object], catalog, collection, object);
  addHolding(found, collection.byNode[object % collection.nodes], catalog, collection, object);
  addHolding(found, collection.byNamespace[namespaceOf(collection, object)], catalog, collection, object);
  // A copy has no spare room, and the log keeps it for minutes.
  const holders = found.slice();
  if (object in collection.byObject) collection.holders[object] = holders;
  return holders;
}

function addHolding(
  found: number[],
  candidates: readonly number[] | undefined,
  catalog: Catalog,
  collection: Collection,
  object: number,
): void {
  if (candidates === undefined) return;
  for (const id of candidates) if (holds(collection, catalog.selections[id], object)) found.push(id);
}

/** What a selection held at a revision that the log still covers. */
export function viewAt(catalog: Catalog, selection: Selection, revision: number): View {
  const collection = catalog.collections[selection.resource];
  const { log } = collection;
  const view = copyView(catalog.views[selection.id]);
  for (let at = log.length - 1; at >= 0 && log[at].revision > revision; at--) {
    if (holds(collection, selection, log[at].object)) applyChange(view, log[at], -1);
  }
  return view;
}

/** Whether an object was there at a revision that the log still covers. */
export function existedAt(collection: Collection, object: number, revision: number): boolean {
  const { log } = collection;
  let existed = exists(collection, object);
  for (let at = log.length - 1; at >= 0 && log[at].revision > revision; at--) {
    if (log[at].object === object) existed = log[at].type !== 'added';
  }
  return existed;
}

/** The place of the first change after `revision`, in a list that is in order from `first`. */
export function placeAfter(changes: readonly Change[], revision: number, first = 0): number {
  let [low, high] = [first, changes.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (changes[middle].revision > revision) high = middle;
    else low = middle + 1;
  }
  return low;
}

export function changesAfter(collection: Collection, revision: number): Change[] {
  return collection.log.slice(placeAfter(collection.log, revision));
}

/** The same, for delivering late: each change also names the selections that were made since. */
export function missedAfter(catalog: Catalog, resource: number, revision: number): Change[] {
  const collection = catalog.collections[resource];
  return changesAfter(collection, revision).map((change) => {
    const selections = selectionsHolding(catalog, collection, change.object);
    return selections.length === change.selections.length ? change : { ...change, selections };
  });
}

export function forgetThrough(collection: Collection, revision: number): void {
  collection.log = changesAfter(collection, revision);
}

/** A number for a new object that the selection's namespace holds. */
export function newObject(collection: Collection, selection: Selection): number {
  if (selection.object !== NONE) return selection.object;
  const stride = strideOf(collection, selection);
  const first = firstOf(selection);
  return first + Math.max(0, Math.ceil((collection.nextObject - first) / stride)) * stride;
}

/** Any object that the selection holds now, or NONE. */
export function anyObject(catalog: Catalog, selection: Selection, random: Random): number {
  if (selection.object !== NONE) return selection.object;
  if (catalog.views[selection.id].count === 0) return NONE;
  const collection = catalog.collections[selection.resource];
  const stride = strideOf(collection, selection);
  const first = firstOf(selection);
  const places = Math.ceil((collection.nextObject - first) / stride);
  const start = between(random, 0, places);
  for (let tried = 0; tried < places; tried++) {
    const object = first + ((start + tried) % places) * stride;
    if (exists(collection, object) && holds(collection, selection, object)) return object;
  }
  return NONE;
}
