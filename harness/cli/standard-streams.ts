import { fstatSync, writeFileSync } from 'node:fs';
import { messageOf } from '../io/input-error.ts';
import { unwritable } from '../io/write-file.ts';
import { EXIT } from './exit-status.ts';
import { warn } from './stderr.ts';

/** Output that is lost gives status 2. A reader that leaves early, as `head` does, changes nothing. */
export function guardStandardStreams(): void {
  let isLost = false;
  for (const stream of [process.stdout, process.stderr]) {
    stream.on('error', (error: NodeJS.ErrnoException) => {
      if (error.code === 'EPIPE' || isLost) return;
      isLost = true;
      if (stream === process.stdout) warn(`error: ${messageOf(unwritable('standard output', error))}`);
      process.on('exit', () => (process.exitCode = EXIT.trouble));
    });
  }
  // Node's own stream drops the rest of a write, with no error, when the disk fills up in the middle of it.
  if (fstatSync(process.stdout.fd).isFile()) process.stdout._write = writeAll;
}

function writeAll(chunk: Buffer, _: unknown, done: (error?: Error) => void): void {
  try {
    writeFileSync(process.stdout.fd, chunk);
  } catch (error) {
    return done(error as Error);
  }
  done();
}
