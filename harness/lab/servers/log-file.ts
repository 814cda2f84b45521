import { closeSync, openSync, readSync, statSync } from 'node:fs';

const TAIL_BYTES = 16_384;

export function bytesFrom(file: string, position: number): Buffer {
  const bytes = Buffer.alloc(Math.max(0, statSync(file).size - position));
  const descriptor = openSync(file, 'r');
  const read = readSync(descriptor, bytes, { position });
  closeSync(descriptor);
  return bytes.subarray(0, read);
}

/** The end of a log of any size, without blank lines. */
export function lastLines(file: string, count: number): string {
  const tail = bytesFrom(file, Math.max(0, statSync(file).size - TAIL_BYTES)).toString();
  const lines = tail.split(/\r?\n/).filter((line) => line.trim() !== '');
  return lines.slice(-count).join('\n');
}
