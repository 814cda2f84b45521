import type { Result } from '../result/result.ts';
import { escapeTerminal } from '../../text/escape.ts';

/** What `-o json` prints and result.json holds: indented, with each series of a timeline on one line. */
export function renderJson(result: Result): string {
  // A string in JSON holds no line break, so this matches arrays of numbers and nothing else.
  const compact = JSON.stringify(result, null, 2).replace(/\[\n[-+\d\s.,enul]*\]/g, (numbers) =>
    numbers.replace(/\s/g, ''),
  );
  // JSON escapes only the lowest controls. The others could still drive a terminal.
  return `${compact.replace(/[^\n -~]+/g, (text) => escapeTerminal(text).replaceAll('\\x', '\\u00'))}\n`;
}
