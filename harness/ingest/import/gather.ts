/** Reads files, folders and standard input into one set of facts, recognizing each by its content. */
import { wholeText } from '../../io/text-source.ts';
import { looksLikeAuditLog, readAuditLog } from '../audit-log/read.ts';
import { InputError, type Problem } from '../../io/input-error.ts';
import { parseDocuments, type InputDocument } from '../../io/yaml.ts';
import { filesOf, type InputFile } from '../../io/files.ts';
import { clusterIn, readDocument } from './forms/documents.ts';
import { readMetrics } from './forms/metrics.ts';
import { readScript } from './forms/script.ts';
import { looksLikeMetrics } from './prometheus.ts';
import { sizeOf, startFacts, warnAt, type Facts } from './facts.ts';
import { startLog } from './traffic.ts';

const NO_KNOWN_FORM = 'is not a manifest, flags of kube-apiserver or etcd, a /metrics scrape or an audit log';

/** Throws the problems of all the files together. */
export async function gather(inputs: readonly string[]): Promise<Facts> {
  const facts = startFacts();
  const problems: Problem[] = [];
  const unknown: Problem[] = [];
  let known = 0;
  for await (const input of filesOf(inputs)) {
    const { file, named } = input;
    // A folder holds all sorts of things. Only a file that should have been readable is a fault there.
    const mustRead = named || /\.(ya?ml|json|log|jsonl)(\.gz)?$/i.test(file);
    try {
      const { name, why } = await readFile(facts, input);
      if (why === undefined) known++;
      else if (named) unknown.push({ file: name, message: why });
      else facts.passedOver.push(file);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      if (mustRead) problems.push(...error.problems);
      else facts.passedOver.push(file);
    }
  }
  if (problems.length > 0) throw new InputError(problems);
  if (known === 0) {
    const inFolders = inputs.map((file) => ({ file, message: 'holds no file of a known form' }));
    throw new InputError(unknown.length > 0 ? unknown : inFolders);
  }
  for (const { file, message } of unknown) warnAt(facts, { file }, `${message}; it is passed over`);
  return facts;
}

/** `why` says why the file is of no use. */
async function readFile(facts: Facts, input: InputFile): Promise<{ name: string; why?: string }> {
  const source = await input.open();
  const name = source.file;
  if (looksLikeAuditLog(source)) {
    facts.warnings.push(...(await readAuditLog(source, startLog(facts.traffic, name))));
  } else if (looksLikeMetrics(source.head)) await readMetrics(facts, source);
  else {
    const text = await wholeText(source);
    if (text.trim() === '') return { name, why: 'is empty' };
    if (!readSettings(facts, text, name, name)) return { name, why: NO_KNOWN_FORM };
  }
  return { name };
}

function readSettings(facts: Facts, text: string, file: string, name: string): boolean {
  const isScript = /^#!|^\[(Unit|Service)\]|FLAG: --|^[IWE]\d{4} \d\d:|^kube-apiserver flags$/m.test(
    text.slice(0, 4096),
  );
  // A manifest with a slip in it must not be taken for a script, whose reader would skip most of it.
  const isManifest =
    !isScript && /^\s*[[{]\s*[{"]|^["']?(apiVersion|kind|kubernetesVersion)["']? *:/m.test(text);
  let documents: InputDocument[] = [];
  let syntaxError: InputError | undefined;
  try {
    if (!isScript) documents = parseDocuments(text, name);
  } catch (error) {
    if (isManifest || !(error instanceof InputError)) throw error;
    syntaxError = error;
  }

  const known = documents.map((document) => {
    const cluster = clusterIn(document);
    return cluster ? facts.clusterFiles.push({ file, document: cluster }) > 0 : readDocument(facts, document);
  });
  if (known.includes(true)) return true;

  const before = sizeOf(facts);
  if (!isManifest) readScript(facts, text, name);
  if (sizeOf(facts) > before) return true;
  if (syntaxError && (/\.(ya?ml|json)$/i.test(file) || /^[\w-]+:( |$)/m.test(text))) throw syntaxError;
  return false;
}
