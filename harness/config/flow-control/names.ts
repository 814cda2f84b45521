/** The server's rules for names, labels and annotations. */
import { parsesAsLabelSelector } from '../../../model/apf/selectors.ts';
import { quote } from '../../io/suggest.ts';
import type { DecodedMetadata } from './decode.ts';

/** Reports that the server would refuse a field. */
export type Refuse = (field: string, message: string) => void;

const LABEL = /^[a-z0-9](?:[-a-z0-9]*[a-z0-9])?$/;
const MAX_ANNOTATION_BYTES = 256 * 1024;

export function checkSubdomain(name: string, field: string, refuse: Refuse): void {
  if (name === '') refuse(field, 'is required');
  else if (name.length > 253 || !name.split('.').every((part) => LABEL.test(part))) {
    refuse(
      field,
      `${quote(name)} is not a DNS subdomain: use up to 253 lower-case letters, digits, "-" and ".", with a letter or digit at each end`,
    );
  }
}

export function checkNamespace(name: string, field: string, refuse: Refuse): void {
  if (name.length <= 63 && LABEL.test(name)) return;
  const rule = name.includes('*')
    ? 'there are no patterns here, so name each namespace'
    : 'use up to 63 lower-case letters, digits and "-", with a letter or digit at each end';
  refuse(field, `${quote(name)} is not a namespace's name: ${rule}`);
}

/** Returns the object's name. One that the server would generate gets a fixed ending. */
export function checkMetadata(
  { name, generateName, labels, annotations }: DecodedMetadata,
  refuse: Refuse,
): string {
  const given = name || (generateName && `${generateName.slice(0, 58)}xxxxx`);
  checkSubdomain(given, 'metadata.name', refuse);
  for (const [key, value] of labels) {
    if (!isLabel(key, value))
      refuse('metadata.labels', `${quote(key)}: ${quote(value)} is not a valid label`);
  }
  let bytes = 0;
  for (const [key, value] of annotations) {
    if (!isLabel(key.toLowerCase(), '')) refuse('metadata.annotations', `${quote(key)} is not a valid key`);
    bytes += Buffer.byteLength(key + value);
  }
  if (bytes > MAX_ANNOTATION_BYTES) refuse('metadata.annotations', 'must be at most 256 KiB in all');
  return given;
}

function isLabel(key: string, value: string): boolean {
  return /^[-\w./]*$/.test(key + value) && parsesAsLabelSelector(`${key}=${value}`);
}
