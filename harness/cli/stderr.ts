import { printableLines } from '../../text/escape.ts';

/** Writes a message to standard error. It may quote the user's text, so control characters are spelled out. */
export function warn(message: string): void {
  process.stderr.write(`${printableLines(message).join('\n')}\n`);
}
