/** A change to a cluster, as a patch of the file that the user wrote. */
import { diffArrays, structuredPatch } from 'diff';
import type { Patch } from 'immer';
import { isMap, isScalar, isSeq, parseDocument, type Document } from 'yaml';
import type { Cluster } from '../cluster/cluster.ts';

const CONTEXT_LINES = 2;
const PRINTING = { lineWidth: 0 };

/** `edits` are what made `mended` of the cluster that `text` loads to. Returns the file's new text. */
export function editedText(text: string, mended: Cluster, edits: readonly Patch[]): string {
  const document = parseDocument(text);
  const unedited = document.toString(PRINTING);
  for (const edit of edits) applyEdit(document, mended, edit);
  const edited = document.toString(PRINTING);
  const kept = keepingOwnLines(text, unedited, edited);
  const reread = parseDocument(kept);
  return reread.errors.length === 0 && JSON.stringify(reread.toJS()) === JSON.stringify(document.toJS())
    ? kept
    : edited;
}

export function unifiedDiff(name: string, before: string, after: string): string {
  const { hunks } = structuredPatch(name, name, before, after, '', '', { context: CONTEXT_LINES });
  const body = hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
    `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`,
    ...lines,
  ]);
  return [`--- ${name}`, `+++ ${name}`, ...body, ''].join('\n');
}

function applyEdit(document: Document, mended: Cluster, { op, path, value }: Patch): void {
  // Where the file has another form than the cluster (flags as a list, an alias), that whole part is written anew.
  let depth = 1;
  while (depth < path.length && hasSameForm(document.getIn(path.slice(0, depth), true), path[depth])) depth++;
  const place = path.slice(0, depth);
  const parent = document.getIn(place.slice(0, -1), true);
  // The file's list may be shorter than the cluster's, since a path stands for many manifests.
  if (op === 'add' && depth === path.length && isSeq(parent)) parent.add(document.createNode(value));
  else document.setIn(place, document.createNode(valueAt(mended, place), { aliasDuplicateObjects: false }));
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
