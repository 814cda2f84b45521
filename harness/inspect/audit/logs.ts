/** Reads every file that `audit` is given into one recording, and accounts for each. */
import { access, readdir } from 'node:fs/promises';
import path from 'node:path';
import { listed } from '../../../text/words.ts';
import { readEvents, whyNoEvents } from '../../ingest/audit-log/read.ts';
import { filesOf, type InputFile } from '../../io/files.ts';
import { describeProblem, InputError, type Problem } from '../../io/input-error.ts';
import { unreadable } from '../../io/text.ts';
import { forgetKeys, record, startRecording, type Recording } from './streams.ts';

const NAMED_AS_LOG = /^(?!.*\.(ya?ml|md|sh)$).*audit/i;
const NEVER_A_LOG = /\.(png|jpe?g|gif|ico|pdf|woff2?)$/i;
const SHORTEST_EVENT = 400;
const MOST_PASSED_OVER_SHOWN = 20;

export interface Logs {
  readonly recording: Recording;
  /** Those that held events. */
  readonly files: string[];
  /** Each place where events may have been lost. */
  readonly gaps: Problem[];
  /** Files that hold no events and should hold none. */
  readonly passedOver: (Problem & { readonly named: boolean })[];
}

export async function readLogs(inputs: readonly string[]): Promise<Logs> {
  const logs: Logs = { recording: startRecording(), files: [], gaps: [], passedOver: [] };
  for (const file of inputs.filter((name) => name !== '-')) {
    // A slip in a name is not worth a partial result.
    await access(file).catch((error: unknown) => Promise.reject(unreadable(file, error)));
    const entries = await readdir(file).catch(() => undefined);
    if (entries?.length === 0) logs.passedOver.push({ file, named: true, message: 'the folder is empty' });
  }
  for await (const input of filesOf(inputs)) {
    await readLog(input, logs).catch((error: unknown) => {
      if (!(error instanceof InputError)) throw error;
      if (input.named || !NEVER_A_LOG.test(input.file)) logs.gaps.push(...error.problems);
      else logs.passedOver.push({ ...error.problems[0], named: false });
    });
  }
  forgetKeys(logs.recording);

  if (logs.files.length === 0) {
    const problems = [...logs.gaps, ...logs.passedOver.filter(({ named }) => named)];
    throw new InputError(problems.length > 0 ? problems : `there is no audit log in ${listed(inputs)}`);
  }
  if (logs.recording.table.length === 0) {
    const message = `${listed(logs.files)}: no client's request has an answer here; the audit policy has to log the stage ResponseComplete at the level Metadata`;
    throw new InputError([...logs.gaps, { message }]);
  }
  return logs;
}

async function readLog(input: InputFile, { recording, files, gaps, passedOver }: Logs): Promise<void> {
  const { file, named } = input;
  const source = await input.open();
  const reading = await readEvents(source, (event) => record(recording, event));
  gaps.push(...reading.gaps);
  if (reading.events > 0) files.push(file);
  else if (reading.gaps.length === 0) {
    // A log that has just been rotated is empty, and so is the export of a quiet hour.
    const isEmpty = !reading.hasStrayText && source.head.trim().length < SHORTEST_EVENT;
    if (!isEmpty && (named || NAMED_AS_LOG.test(path.basename(file)))) gaps.push(whyNoEvents(source));
    else passedOver.push({ ...whyNoEvents(source), named });
  }
}

export function notesOn({ gaps, passedOver }: Logs): string[] {
  const found = passedOver.filter(({ named }) => !named).map(({ file = '' }) => file);
  return [
    ...gaps.map((gap) => `Not read in full: ${describeProblem(gap)}.`),
    ...passedOver.filter(({ named }) => named).map((unused) => `Not used: ${describeProblem(unused)}.`),
    ...(found.length > 0 ? [`No audit events are in ${listed(found, MOST_PASSED_OVER_SHOWN)}.`] : []),
  ];
}
