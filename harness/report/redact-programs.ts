/** A result saved by 0.2.0 holds the command lines and the output of the user's programs, in these words. */
import path from 'node:path';
import { quoteShell } from '../../text/escape.ts';
import type { Verdict } from '../result/result.ts';

const QUOTED_CHECK = /^the check `[^]*` exited with status/;
const OUTPUT_BEGINS = /^(It|The check) last printed:$/;
const OUTPUT_IN_NOTE = /(When it did not start, it last printed:) [^]*/;
/** How `audit` shows a request. */
const REQUEST = /^[\d-]+T[\d:.]+Z {2}[a-z]+ \S+( at \d+)?: \d+\b/;
const OLD_RETRY = 'npx stampede test-controller ';
const SHELL_WORD = /(?:\$'(?:[^'\\]|\\.)*'|'[^']*'|\\'|[^\s'])+/g;

export function noteWithoutOutput(note: string): string {
  return note.replace(OUTPUT_IN_NOTE, '$1 (not shown)');
}

export function withoutPrograms(verdict: Verdict): Verdict {
  const { reason, details, offenders } = verdict;
  if (!details) return verdict;
  const { lines, retry } = details;
  if (QUOTED_CHECK.test(reason)) {
    // The check's output comes first, and then each offender's requests.
    const isEvidence = (line: string): boolean => REQUEST.test(line) || offenders.includes(line.slice(0, -1));
    return {
      ...verdict,
      reason: reason.replace(QUOTED_CHECK, 'the --converged check exited with status'),
      details: { ...details, lines: lines.slice(lines.findLastIndex((line) => !isEvidence(line)) + 1) },
    };
  }
  if (!retry?.startsWith(OLD_RETRY)) return verdict;
  const output = lines.findIndex((line) => OUTPUT_BEGINS.test(line));
  const kept = output === -1 ? lines : lines.slice(0, output);
  return { ...verdict, details: { ...details, lines: kept, retry: withPlaceholders(retry) } };
}

function withPlaceholders(retry: string): string {
  const words = retry.slice(OLD_RETRY.length).match(SHELL_WORD) ?? [''];
  const options = words.slice(0, Math.max(0, words.indexOf('--'))).map((word, index) => {
    if (/^\$?'?--converged=/.test(word)) return '--converged YOUR_CHECK';
    return words[index - 1] === '--converged' ? 'YOUR_CHECK' : word;
  });
  const [, fault = ''] = options;
  const folder = quoteShell(path.join('stampede-out', 'retries', fault));
  return `npx kube-stampede test-controller ${options.join(' ')} --output-dir ${folder} -- YOUR_COMMAND`;
}
