/** Reads other programs' documents, in which any field may be absent or of another type. */
import { isRecord, partOf, type InputDocument } from '../../io/yaml.ts';
import type { Setting } from './facts.ts';

/** The part at a dotted path. */
export function at(document: InputDocument, path: string): InputDocument {
  return partOf(document, path.split('.'));
}

/** A scalar as text; empty for anything else. */
export function textOf({ value }: InputDocument): string {
  return ['string', 'number', 'boolean'].includes(typeof value) ? String(value) : '';
}

export function textAt(document: InputDocument, path: string): string {
  return textOf(at(document, path));
}

export function settingOf(document: InputDocument): Setting {
  return { value: textOf(document), place: document.locate() };
}

export function isSet({ value }: InputDocument): boolean {
  return value !== undefined && value !== null && value !== '';
}

export function itemsOf(document: InputDocument): InputDocument[] {
  return Array.isArray(document.value) ? document.value.map((_, index) => partOf(document, [index])) : [];
}

/** The items of a list, or the one value that stands in its place. */
export function oneOrMany(document: InputDocument): InputDocument[] {
  return Array.isArray(document.value) ? itemsOf(document) : isSet(document) ? [document] : [];
}

export function entriesOf(document: InputDocument): [string, InputDocument][] {
  const keys = isRecord(document.value) ? Object.keys(document.value) : [];
  return keys.map((key) => [key, partOf(document, [key])]);
}

/** The line of the file on which the text of a string begins: for a `|` block, the next one. */
export function firstLineOf(document: InputDocument): number {
  return (document.locate().line ?? 1) + Number(textOf(document).includes('\n'));
}
