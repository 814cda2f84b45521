/** Writes a message to standard error. It may quote the user's text, so control characters are spelled out. */
export function warn(message: string): void {
  const shown = message.replace(/(?![\n\t])\p{Cc}/gu, (control) => JSON.stringify(control).slice(1, -1));
  process.stderr.write(`${shown}\n`);
}
