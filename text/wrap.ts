import { escapeTerminal } from './escape.ts';

export const WIDTH = 100;

/** Breaks between words, and indents the later lines as far as the `lead` of the first. */
export function wrap(text: string, lead = ''): string[] {
  const lines: string[] = [];
  for (const word of escapeTerminal(text).split(' ').filter(Boolean)) {
    const last = lines.length - 1;
    if (last >= 0 && lines[last].length + 1 + word.length <= WIDTH) lines[last] += ` ${word}`;
    else lines.push((last < 0 ? lead : ' '.repeat(lead.length)) + word);
  }
  return lines;
}
