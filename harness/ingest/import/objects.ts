/** Reads the Kubernetes objects that were found, for `import` and `lint` alike. */
import { isDeepStrictEqual } from 'node:util';
import type { Release } from '../../../model/versions.ts';
import {
  countRefusal,
  EXTENSION_KINDS,
  isKeptUpToDate,
  ManifestReader,
  type Manifest,
} from '../../config/cluster/manifests.ts';
import { pathOfField } from '../../config/flow-control/decode.ts';
import { readFlowControlObject } from '../../config/flow-control/manifests.ts';
import { describeProblem, InputError, type Problem } from '../../io/input-error.ts';
import { quote } from '../../io/suggest.ts';
import type { InputDocument } from '../../io/yaml.ts';
import { textAt } from './fields.ts';

export interface FoundObject {
  readonly manifest: Manifest;
  readonly document: InputDocument;
}

export interface ObjectsRead {
  /** One for each kind and name. As with `kubectl apply`, the last one counts. */
  readonly objects: FoundObject[];
  /** Those that the server rewrites or deletes, which are not among `objects`. */
  readonly keptUpToDate: InputDocument[];
  /** Those that could not be read. */
  readonly unread: InputDocument[];
  /** Why they could not. */
  readonly invalid: Problem[];
  /** What a server refuses, although its meaning is plain. */
  readonly refused: Problem[];
  readonly doubts: Problem[];
}

function labelOf(document: InputDocument): string {
  return `${textAt(document, 'kind') || 'object'} ${quote(textAt(document, 'metadata.name'))}`;
}

/** `field` is spelled as the server spells it, such as `spec.rules[0].subjects`. */
export function problemAt(document: InputDocument, field: string, message: string): Problem {
  const { file, line } = document.locate(pathOfField(field));
  return { file, line, message: [labelOf(document), field, message].filter(Boolean).join(': ') };
}

export function readObjects(documents: readonly InputDocument[], release: Release): ObjectsRead {
  const tooMany = countRefusal(documents);
  if (tooMany) throw new InputError([{ file: documents.at(-1)?.locate().file, message: tooMany }]);
  const read: ObjectsRead = {
    objects: [],
    keptUpToDate: [],
    unread: [],
    invalid: [],
    refused: [],
    doubts: [],
  };
  const byName = new Map<string, FoundObject>();
  for (const document of documents) {
    const isExtension = EXTENSION_KINDS.includes(textAt(document, 'kind'));
    const errorsBefore = read.invalid.length;
    const manifest = (isExtension ? readExtension : readFlowControl)(document, release, read);
    if (read.invalid.length > errorsBefore) read.unread.push(document);
    if (manifest === undefined) continue;
    const key = `${manifest.kind}/${manifest.metadata.name}`;
    const earlier = byName.get(key);
    if (earlier && !isDeepStrictEqual(contentsOf(earlier.manifest), contentsOf(manifest))) {
      const { file, line } = earlier.document.locate();
      const other = describeProblem({ file, line, message: 'remove or rename one' });
      read.doubts.push(problemAt(document, '', `replaces another of the same name at ${other}`));
    }
    byName.set(key, { manifest, document });
  }
  return { ...read, objects: [...byName.values()] };
}

export function contentsOf(manifest: Manifest): object {
  return 'spec' in manifest ? { spec: manifest.spec } : { webhooks: manifest.webhooks };
}

function readExtension(document: InputDocument, release: Release, read: ObjectsRead): Manifest | undefined {
  const reader = new ManifestReader(release);
  reader.read([document], document);
  for (const { file, line, message } of reader.problems) {
    read.invalid.push({ file, line, message: `${labelOf(document)}: ${message}` });
  }
  const apiVersion = textAt(document, 'apiVersion');
  if (/^(apiextensions|(api|admission)registration)\.k8s\.io\/v1beta1$/.test(apiVersion)) {
    const message = `${apiVersion} is not served by Kubernetes ${release.name}; write ${apiVersion.replace('beta1', '')}`;
    read.refused.push(problemAt(document, 'apiVersion', message));
  }
  return reader.manifests.at(0);
}

function readFlowControl(document: InputDocument, release: Release, read: ObjectsRead): Manifest | undefined {
  const { object, errors, doubts } = readFlowControlObject(document.value, release);
  for (const { field, message } of errors) read.invalid.push(problemAt(document, field, message));
  for (const { field, message, refused } of doubts) {
    read[refused ? 'refused' : 'doubts'].push(problemAt(document, field, message));
  }
  if (object === undefined || !isKeptUpToDate(document)) return object;
  read.keptUpToDate.push(document);
  return undefined;
}
