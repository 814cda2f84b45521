/** From YAML's syntax tree to plain data, within the limits, and back from a path to its place. */
import { isAlias, isMap, isScalar, isSeq } from 'yaml';
import type { Alias, Pair, ParsedNode, Scalar, YAMLMap } from 'yaml';
import { FILE_LIMITS } from './limits.ts';
import { MAY_PART_THOUSANDS } from './quantities.ts';
import { quote } from './suggest.ts';

export type Path = readonly PropertyKey[];
type Node = ParsedNode | null;
type Field = Pair<Node, Node>;

/** What the documents of one file share while they are read. */
export interface Reading {
  readonly anchors: Map<string, ParsedNode>;
  readonly targets: Map<Alias, ParsedNode | undefined>;
  /** A `local` fault spoils one value, and leaves the rest of its document sound. */
  readonly faults: { offset: number; message: string; local?: boolean }[];
  aliasedValues: number;
  /** A limit was passed, so nothing more is read. */
  abandoned: boolean;
}

export const TOO_DEEP = `is nested deeper than the limit of ${FILE_LIMITS.nesting} levels`;

export function startReading(): Reading {
  return { anchors: new Map(), targets: new Map(), faults: [], aliasedValues: 0, abandoned: false };
}

export function plainValue(reading: Reading, node: Node, depth = 0, alias?: Alias.Parsed): unknown {
  if (node === null || reading.abandoned) return null;
  const tooMany = alias !== undefined && ++reading.aliasedValues > FILE_LIMITS.aliasedValues;
  if (tooMany || depth > FILE_LIMITS.nesting) {
    const limit = `its aliases stand for more than the limit of ${FILE_LIMITS.aliasedValues} values`;
    reading.faults.push({ offset: (alias ?? node).range[0], message: tooMany ? limit : TOO_DEEP });
    reading.abandoned = true;
    return null;
  }
  if (isAlias(node)) return plainValue(reading, targetOf(reading, node), depth, alias ?? node);
  if (node.anchor !== undefined && alias === undefined) reading.anchors.set(node.anchor, node);
  if (isScalar(node)) return scalarValue(node);
  if (isSeq(node)) return node.items.map((item) => plainValue(reading, item, depth + 1, alias));
  return mapValue(reading, node, depth + 1, alias);
}

function targetOf(reading: Reading, alias: Alias.Parsed): Node {
  if (!reading.targets.has(alias)) {
    const target = reading.anchors.get(alias.source);
    reading.targets.set(alias, target);
    if (target === undefined) {
      // It is not quoted, since it may be a password.
      const message = 'a value that begins with * is an alias, and this one has no anchor; put it in quotes';
      reading.faults.push({ offset: alias.range[0], message, local: true });
    }
  }
  return reading.targets.get(alias) ?? null;
}

/** A number that a double cannot hold, or whose point may part thousands, stays as it was written. */
function scalarValue({ value, source }: Scalar.Parsed): unknown {
  if (typeof value !== 'number') return value;
  return Math.abs(value) <= Number.MAX_SAFE_INTEGER && !MAY_PART_THOUSANDS.test(source) ? value : source;
}

function mapValue(reading: Reading, map: YAMLMap.Parsed, depth: number, alias?: Alias.Parsed): unknown {
  const own = new Map<string, unknown>();
  const merged: [string, unknown][] = [];
  for (const { key, value: node } of map.items) {
    const name = plainValue(reading, key, depth, alias);
    const value = plainValue(reading, node, depth, alias);
    const complain = (message: string, local = false): void => {
      if (!alias && !reading.abandoned)
        reading.faults.push({ offset: (key ?? map).range[0], message, local });
    };
    if (name === '<<') {
      const sources = [value].flat();
      if (!sources.every(isRecord)) complain('"<<" merges maps only');
      else for (const source of sources.reverse()) Object.entries(source).forEach((e) => merged.push(e));
    } else if (typeof name === 'object' && name !== null) complain('a key must be plain text');
    else if (own.has(String(name))) complain(`the key ${quote(name)} appears twice`, true);
    else {
      // An unquoted 1.30 is a release, not the number 1.3.
      const isVersion = typeof value === 'number' && /version$/i.test(String(name));
      own.set(String(name), isVersion ? (sourceOf(reading, node) ?? value) : value);
    }
  }
  return Object.fromEntries([...merged, ...own]);
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function followed(reading: Reading, node: Node): Node {
  return isAlias(node) ? (reading.targets.get(node) ?? null) : node;
}

function sourceOf(reading: Reading, node: Node): string | undefined {
  const target = followed(reading, node);
  return isScalar(target) ? target.source : undefined;
}

/** Kept, so that to locate every field of a map takes no longer than to read it. */
const indexes = new WeakMap<YAMLMap.Parsed, Map<string | undefined, Field>>();

function fieldsOf(reading: Reading, map: YAMLMap.Parsed): Map<string | undefined, Field> {
  const index = indexes.get(map) ?? new Map(map.items.map((pair) => [sourceOf(reading, pair.key), pair]));
  indexes.set(map, index);
  return index;
}

/** Where the field or item at `path` begins; for one that is absent, the nearest thing around it. */
export function offsetOf(reading: Reading, root: ParsedNode, path: Path): number {
  let node: Node = root;
  let offset = root.range[0];
  for (const step of path) {
    const parent: Node = followed(reading, node);
    const pair: Field | undefined = isMap(parent) ? fieldsOf(reading, parent).get(String(step)) : undefined;
    const start: Node | undefined = isSeq(parent) ? parent.items[Number(step)] : pair?.key;
    if (!start) break;
    offset = start.range[0];
    node = pair ? pair.value : start;
  }
  return offset;
}
