/**
 * The objects of every resource, and the selections that clients make of them.
 *
 * An object is a number. Its node, namespace and labels follow from that number, and those that were
 * there at the start are not stored until they change, so two million objects cost as little as ten.
 */
import { mix } from '../kernel/random.ts';
import { NONE, type Change } from '../protocol.ts';
import type { Setup } from '../setup.ts';
import type { Tally } from './view.ts';

export const DELETED = -1;
const UNCHANGED = 0;

export interface Collection {
  /** Objects 0 to `initial` - 1 were there at the start. */
  readonly initial: number;
  readonly nodes: number;
  readonly namespaces: number;
  count: number;
  nextObject: number;
  /** The revision of each object that has changed, or DELETED. */
  revisions: Record<number, number>;
  /** The size of each object that is not of the usual size. */
  sizes: Record<number, number>;
  /** Changes in order of revision, as far back as etcd or any cache can still show. */
  log: Change[];
  /** Selections by the narrowest thing that they pin, so that a write finds its own quickly. */
  byObject: Record<number, number[]>;
  byNode: Record<number, number[]>;
  byNamespace: Record<number, number[]>;
  unpinned: number[];
  /** The selections that hold each object that one of them names, until a new selection is made. */
  holders: Record<number, readonly number[]> | null;
  /** How many namespaces clients have named, and how many objects in each. */
  namedNamespaces: number;
  namedObjects: number[];
  /** The named objects for which no declared one was left. Their numbers are below NONE. */
  undeclared: number[];
}

export interface Selection {
  readonly id: number;
  readonly resource: number;
  /** As the request spells them; empty when it names none. */
  readonly namespace: string;
  readonly name: string;
  /** Whether there is a label or field selector. */
  readonly filtered: boolean;
  /** What is pinned, or NONE. */
  readonly object: number;
  readonly node: number;
  readonly namespaceIndex: number;
  /** The share of the remaining objects that it holds. */
  readonly share: number;
  /** The selection of the keys that etcd must read for it: the same namespace, with no selector. */
  readonly range: number;
}

export interface Catalog {
  collections: Collection[];
  selections: Selection[];
  /** What etcd holds now, by selection. */
  views: Tally[];
  /** The numbers given to selections, namespaces and object names, by a key that spells them out. */
  numbers: Record<string, number>;
}

export function createCatalog(setup: Pick<Setup, 'nodes' | 'resources'>): Catalog {
  const collections = setup.resources.map(({ objects, namespaces }) => ({
    initial: objects,
    nodes: Math.max(1, setup.nodes),
    namespaces: Math.max(1, namespaces),
    count: objects,
    nextObject: objects,
    revisions: {},
    sizes: {},
    log: [],
    byObject: {},
    byNode: {},
    byNamespace: {},
    unpinned: [],
    holders: null,
    namedNamespaces: 0,
    namedObjects: [],
    undeclared: [],
  }));
  return { collections, selections: [], views: [], numbers: {} };
}

/** The revision of an object's last change, UNCHANGED, or DELETED for one that is not there. */
export function versionOf(collection: Collection, object: number): number {
  const revision = collection.revisions[object] as number | undefined;
  return revision ?? (object !== NONE && object < collection.initial ? UNCHANGED : DELETED);
}

export function exists(collection: Collection, object: number): boolean {
  return versionOf(collection, object) !== DELETED;
}

/** An object's part in a digest. One that has never changed, or is gone, has none. */
export function digestOf(object: number, version: number): number {
  return version > UNCHANGED ? mix(object, version) : 0;
}

export function namespaceOf({ namespaces }: Collection, object: number): number {
  return (object < 0 ? NONE - 1 - object : object) % namespaces;
}

export function holds(collection: Collection, selection: Selection, object: number): boolean {
  if (selection.object !== NONE) return object === selection.object;
  const { node, namespaceIndex, share } = selection;
  return (
    (node === NONE || (object >= 0 && object % collection.nodes === node)) &&
    (namespaceIndex === NONE || namespaceOf(collection, object) === namespaceIndex) &&
    (share === 1 || withinShare(object, share, selection, collection))
  );
}

/** Picks evenly among the objects that are left by what a selection pins. */
function withinShare(object: number, share: number, selection: Selection, collection: Collection): boolean {
  const place = Math.floor(object / strideOf(collection, selection));
  return Math.floor((place + 1) * share) > Math.floor(place * share);
}

/** A selection's objects are among `firstOf`, `firstOf + strideOf`, and so on. */
export function strideOf(collection: Collection, selection: Selection): number {
  if (selection.node !== NONE) return collection.nodes;
  return selection.namespaceIndex === NONE ? 1 : collection.namespaces;
}

export function firstOf(selection: Selection): number {
  return selection.node === NONE ? Math.max(0, selection.namespaceIndex) : selection.node;
}
