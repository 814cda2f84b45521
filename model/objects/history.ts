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

const NO_OTHERS: readonly number[] = [];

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
    alike: NO_OTHERS,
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

/** Makes one change of each run of the latest `count` that every watch would treat alike. Returns what is left of them. */
export function joinLatest({ log }: Collection, count: number): Change[] {
  const latest = log.splice(log.length - count);
  const joined: Change[] = [];
  for (let first = 0, end = 1; first < count; first = end++) {
    while (end < count && canJoin(latest[first], latest[end])) end++;
    joined.push(end - first === 1 ? latest[first] : asOne(latest, first, end));
  }
  log.push(...joined);
  return joined;
}

function canJoin(one: Change, other: Change): boolean {
  return one.type === other.type && one.type !== 'deleted' && areSame(one.selections, other.selections);
}

function asOne(changes: readonly Change[], first: number, end: number): Change {
  const alike = new Array<number>(end - first - 1);
  let { digest } = changes[first];
  for (let place = first + 1; place < end; place++) {
    alike[place - first - 1] = changes[place].object;
    digest = (digest + changes[place].digest) | 0;
  }
  return { ...changes[first], revision: changes[end - 1].revision, alike, digest };
}

export function isAfter({ revision }: Change, earlier: readonly Change[]): boolean {
  return earlier.length === 0 || revision > earlier[earlier.length - 1].revision;
}

/** A named object, such as a lease, is written over and over, so the answer for it is kept. */
function selectionsHolding(catalog: Catalog, collection: Collection, object: number): readonly number[] {
  const naming = collection.byObject[object] as number[] | undefined;
  const known = naming && ((collection.holders ??= {})[object] as readonly number[] | undefined);
  if (known !== undefined) return known;
  const found: number[] = [];
  addHolding(found, collection.unpinned, catalog, collection, object);
  addHolding(found, naming, catalog, collection, object);
  addHolding(found, collection.byNode[object % collection.nodes], catalog, collection, object);
  addHolding(found, collection.byNamespace[namespaceOf(collection, object)], catalog, collection, object);
  // The log keeps it for minutes, so it is the last change's if that is the same, or else a copy with no spare room.
  const last = collection.log.at(-1)?.selections;
  const holders = last && areSame(last, found) ? last : found.slice();
  if (naming && collection.holders) collection.holders[object] = holders;
  return holders;
}

function areSame(one: readonly number[], other: readonly number[]): boolean {
  if (one.length !== other.length) return false;
  for (let place = 0; place < one.length; place++) if (one[place] !== other[place]) return false;
  return true;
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
    if (log[at].object === object || log[at].alike.includes(object)) existed = log[at].type !== 'added';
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

/** Of a list that has each change once for every write. `next` follows the list, and a change that goes on in it is not yet whole. */
export function eachOnce(changes: readonly Change[], next?: Change): Change[] {
  return changes.filter(({ revision }, place) => revision !== (changes.at(place + 1) ?? next)?.revision);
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
