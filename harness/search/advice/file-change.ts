/** A change to a cluster, as a patch of the file that the user wrote. */
import { diffArrays, structuredPatch, type StructuredPatchHunk } from 'diff';
import { enablePatches, Immer, type Patch } from 'immer';
import { isAlias, isMap, isNode, isScalar, isSeq, parseAllDocuments, parseDocument, visit } from 'yaml';
import type { Document, Node, ParsedNode, YAMLMap, YAMLSeq } from 'yaml';
import type { ClientSpec, Cluster } from '../../config/cluster/cluster.ts';
import { printCluster } from '../../config/cluster/print.ts';
import { wordsBeyond } from '../../config/cluster/quotable.ts';
import { unredacted } from '../../config/cluster/redact.ts';
import { originOf } from '../../config/cluster/release.ts';
import type { SavedForm } from '../../io/text.ts';
import { partOf } from '../../io/yaml.ts';
import type { Candidate } from './remedy.ts';

const CONTEXT_LINES = 2;
const PRINTING = { lineWidth: 0 };

/** A value for a place in the file. With `appends`, it goes at the end of the list there. */
interface Write {
  readonly place: Patch['path'];
  readonly value: unknown;
  readonly appends: boolean;
}

enablePatches();
const immer = new Immer({ autoFreeze: false });

/**
 * The patch shows no line of the file that says more than the cluster does. Where it would have to change
 * such a line, or there is no file, it is a patch of the cluster as the model reads it.
 */
export function changeOf(cluster: Cluster, apply: Candidate['apply']): string {
  const origin = originOf(cluster);
  const { text, savedAs } = origin;
  const name = origin.locate().file ?? 'cluster.yaml';
  const mended = immer.produce(cluster, apply);
  if (text !== undefined) {
    const [whole, edits] = immer.produceWithPatches(unredacted(cluster, origin), apply);
    const edited = editedText(text, ...withOverrides(whole, edits, partOf(origin, ['clients']).value));
    const [asContext, asChange] = [wordsBeyond(cluster), wordsBeyond(cluster, mended)];
    const isQuotable = (line: string): boolean =>
      line.startsWith('\\') || (line.startsWith('+') ? asChange : asContext)(line).length === 0;
    for (let context = CONTEXT_LINES; context >= 0; context--) {
      const hunks = hunksOf(text, edited, context, savedAs);
      if (hunks.every(({ lines }) => lines.every(isQuotable))) return unifiedDiff(name, hunks);
    }
  }
  const label = text === undefined ? name : `${name} (as the model reads it; make this change by hand)`;
  return unifiedDiff(label, hunksOf(printCluster(cluster), printCluster(mended), CONTEXT_LINES));
}

/** The clients after the file's own are those of add-ons. A change to one is written as a client that overrides it. */
function withOverrides(mended: Cluster, edits: readonly Patch[], written: unknown): [Cluster, Patch[]] {
  const { clients = [] } = mended;
  const own = Array.isArray(written) ? written.length : 0;
  const isOfAddon = ({ path }: Patch): boolean => path[0] === 'clients' && Number(path[1]) >= own;
  const changed = new Map<number, ClientSpec>();
  for (const { path } of edits.filter(isOfAddon)) {
    const index = Number(path[1]);
    const change = { [path[2]]: valueAt(mended, path.slice(0, 3)) };
    changed.set(index, { name: clients[index].name, ...changed.get(index), ...change });
  }
  const overrides = [...changed.values()];
  const additions = overrides.map((value, place): Patch => ({
    op: 'add',
    path: ['clients', own + place],
    value,
  }));
  return [
    { ...mended, clients: [...clients.slice(0, own), ...overrides] },
    // Without a list to add to, the first addition writes them all.
    [
      ...edits.filter((edit) => !isOfAddon(edit)),
      ...(Array.isArray(written) ? additions : additions.slice(0, 1)),
    ],
  ];
}

/** `edits` are what made `mended` of the cluster that `text` loads to. Returns the file's new text. */
function editedText(text: string, mended: Cluster, edits: readonly Patch[]): string {
  if (isJson(text)) return edits.reduce((json, edit) => editedJson(json, mended, edit), text);
  // Empty documents may stand around the cluster.
  const own = parseAllDocuments(text).find(({ contents }) => isMap(contents));
  const [start, , end] = own?.range ?? [0, 0, text.length];
  const from = text.lastIndexOf('\n', start) + 1;
  return text.slice(0, from) + editedYaml(text.slice(from, end), mended, edits) + text.slice(end);
}

function hunksOf(before: string, after: string, context: number, savedAs?: SavedForm): StructuredPatchHunk[] {
  const [old, next] = [before, after].map(
    (text) =>
      (savedAs?.byteOrderMark ? '\uFEFF' : '') + (savedAs?.crlf ? text.replaceAll('\n', '\r\n') : text),
  );
  return structuredPatch('', '', old, next, '', '', { context }).hunks;
}

function unifiedDiff(name: string, hunks: readonly StructuredPatchHunk[]): string {
  // A range of no lines is named by the line before it.
  const range = (start: number, lines: number): string => `${lines === 0 ? start - 1 : start},${lines}`;
  const body = hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
    `@@ -${range(oldStart, oldLines)} +${range(newStart, newLines)} @@`,
    ...lines,
  ]);
  return [`--- ${name}`, `+++ ${name}`, ...body, ''].join('\n');
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** Splices the text, since YAML's printer would write what is no longer JSON. */
function editedJson(text: string, mended: Cluster, edit: Patch): string {
  const document = parseDocument(text);
  const { place, value, appends } = writeFor(document, mended, edit);
  const written = JSON.stringify(value);
  const spliced = (from: number, to: number, part: string): string =>
    text.slice(0, from) + part + text.slice(to);
  const old = appends ? undefined : (document.getIn(place, true) as ParsedNode | undefined);
  if (old) return spliced(old.range[0], old.range[1], written);
  const { range, items } = document.getIn(place.slice(0, -1), true) as YAMLMap.Parsed | YAMLSeq.Parsed;
  const entry = appends ? written : `${JSON.stringify(place.at(-1))}: ${written}`;
  const inside = text.slice(range[0] + 1, range[1] - 1);
  const spacing = inside.slice(0, inside.search(/\S|$/));
  const end = range[0] + 1 + inside.trimEnd().length;
  return spliced(end, end, items.length > 0 ? `,${spacing || ' '}${entry}` : entry);
}

function editedYaml(text: string, mended: Cluster, edits: readonly Patch[]): string {
  const document = parseDocument(text);
  const unedited = document.toString(PRINTING);
  for (const edit of edits) {
    const { place, value, appends } = writeFor(document, mended, edit);
    spellOutAliases(document, place);
    const node = document.createNode(value, { aliasDuplicateObjects: false });
    if (appends) document.addIn(place.slice(0, -1), node);
    else document.setIn(place, node);
  }
  const edited = document.toString(PRINTING);
  const kept = keepingOwnLines(text, unedited, edited);
  const reread = parseDocument(kept);
  // Loading the file has already bounded its aliases.
  const content = (read: Document): string => JSON.stringify(read.toJS({ maxAliasCount: -1 }));
  return reread.errors.length === 0 && content(reread) === content(document) ? kept : edited;
}

function writeFor(document: Document, mended: Cluster, { op, path, value }: Patch): Write {
  const flags = path.at(-2) === 'flags' && document.getIn(path.slice(0, -1), true);
  if (isSeq(flags)) {
    // The other arguments stay as they are. Of two with one name, the last counts.
    const argument = `--${path.at(-1)}=`;
    const index = flags.items.findLastIndex(
      (item) => isScalar(item) && String(item.value).startsWith(argument),
    );
    return { place: [...path.slice(0, -1), index], appends: index < 0, value: argument + String(value) };
  }
  // Where the file has another form than the cluster (flags with dashes, an alias), that whole part is written anew.
  let depth = 1;
  while (depth < path.length && hasSameForm(document.getIn(path.slice(0, depth), true), path[depth])) depth++;
  const place = path.slice(0, depth);
  // The file's list may be shorter than the cluster's, since a path stands for many manifests.
  const appends = op === 'add' && depth === path.length && isSeq(document.getIn(place.slice(0, -1), true));
  return { place, appends, value: appends ? value : valueAt(mended, place) };
}

/** An alias of what is about to change would change with it, or lose its anchor. */
function spellOutAliases(document: Document, place: Patch['path']): void {
  const changing = new Set(place.map((_, depth) => document.getIn(place.slice(0, depth), true)));
  const replaced = document.getIn(place, true);
  if (isNode(replaced)) visit(replaced, { Node: (_, node) => void changing.add(node) });
  visit(document, {
    Alias(_, alias) {
      const source = alias.resolve(document);
      if (!source || !changing.has(source)) return undefined;
      const copy = source.clone() as Node;
      visit(copy, { Node: (_, node) => void (isAlias(node) || delete node.anchor) });
      return copy;
    },
  });
}

function hasSameForm(node: unknown, key: string | number): boolean {
  if (typeof key === 'number') return isSeq(node);
  return (
    isMap(node) && node.items.every((item) => isScalar(item.key) && !/^(-|<<$)/.test(String(item.key.value)))
  );
}

function valueAt(cluster: Cluster, path: Patch['path']): unknown {
  return path.reduce<unknown>((value, key) => (value as Record<string | number, unknown>)[key], cluster);
}

/** Printing changes spacing and quotes. Lines that the edit did not touch are taken from the file as they were. */
function keepingOwnLines(text: string, unedited: string, edited: string): string {
  const [own, printed] = [text.split('\n'), unedited.split('\n')];
  const squeezed = (line: string): string => line.replace(/[\s'"]/g, '');
  const ownFor: string[][] = [];
  let read = 0;
  for (const { added, removed, count } of diffArrays(printed.map(squeezed), own.map(squeezed))) {
    if (removed) ownFor.push(...Array.from({ length: count }, () => []));
    else if (!added) ownFor.push(...own.slice(read, (read += count)).map((line) => [line]));
    else if (ownFor.length > 0) ownFor[ownFor.length - 1].push(...own.slice(read, (read += count)));
    else return edited;
  }
  let place = 0;
  return diffArrays(printed, edited.split('\n'))
    .flatMap(({ added, removed, count, value }) => {
      if (added) return value;
      const lines = ownFor.slice(place, (place += count)).flat();
      return removed ? [] : lines;
    })
    .join('\n');
}
