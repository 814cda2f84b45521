import { escapeTerminal } from '../../../text/escape.ts';
import { count } from '../../../text/words.ts';
import type { Finding } from './finding.ts';

/** As a compiler prints them, so that editors and terminals link each to its line. */
export function renderFindings(findings: readonly Finding[], releases: readonly string[]): string {
  const lines = findings.map(({ severity, file, line, message }) =>
    escapeTerminal(`${file}:${line}: ${severity}: ${message}`),
  );
  const errors = findings.filter(({ severity }) => severity === 'error').length;
  const total = `${count(errors, 'error')} and ${count(findings.length - errors, 'warning')} for Kubernetes ${releases.join(', ')}`;
  return `${[...lines, escapeTerminal(total)].join('\n')}\n`;
}

/** Workflow commands, which GitHub Actions shows beside the lines of a pull request. */
export function renderAnnotations(findings: readonly Finding[]): string {
  const data = (text: string): string => escapeTerminal(text.replace(/[%\r\n]/g, encodeURIComponent));
  const property = (text: string): string => data(text).replace(/[:,]/g, encodeURIComponent);
  return findings
    .map(
      ({ severity, file, line, message }) =>
        `::${severity} file=${property(file)},line=${line},title=stampede lint::${data(message)}\n`,
    )
    .join('');
}
