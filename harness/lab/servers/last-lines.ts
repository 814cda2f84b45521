import { closeSync, fstatSync, openSync, readSync } from 'node:fs';

const TAIL_BYTES = 16_384;

/** The end of a log of any size, without blank lines. */
export function lastLines(file: string, count: number): string {
  const descriptor = openSync(file, 'r');
  try {
    const tail = Buffer.alloc(TAIL_BYTES);
    const read = readSync(descriptor, tail, {
      position: Math.max(0, fstatSync(descriptor).size - TAIL_BYTES),
    });
    const lines = tail.toString('utf8', 0, read).split(/\r?\n/);
    return lines
      .filter((line) => line.trim() !== '')
      .slice(-count)
      .join('\n');
  } finally {
    closeSync(descriptor);
  }
}
