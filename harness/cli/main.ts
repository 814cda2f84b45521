#!/usr/bin/env node
import { tuneEngine } from '../search/engine.ts';
import { runProgram } from './program.ts';

// A reader such as `head` may leave early; the exit status should still be the verdict.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

tuneEngine();
await runProgram(process.argv.slice(2));
