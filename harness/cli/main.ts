#!/usr/bin/env node
import { tuneEngine } from '../search/engine.ts';
import { reportFailure, runProgram } from './program.ts';
import { guardStandardStreams } from './standard-streams.ts';

guardStandardStreams();
// Node would exit with 1, which means a violation.
process.on('uncaughtException', (error) => {
  reportFailure(error);
  process.exit();
});

tuneEngine();
await runProgram(process.argv.slice(2));
