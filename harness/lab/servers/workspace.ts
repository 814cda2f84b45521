/** A temporary folder and the processes that run in it. Both are gone however this process ends. */
import { spawn } from 'node:child_process';
import { closeSync, mkdtempSync, openSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { InputError } from '../../io/input-error.ts';
import { lastLines } from './last-lines.ts';
import { ignoreError } from './loopback.ts';
import { waitUntil } from './waiting.ts';

export interface Exit {
  readonly code: number | null;
  readonly signal: NodeJS.Signals | null;
  /** Why it could not be started at all. */
  readonly error?: NodeJS.ErrnoException;
}

export interface Child {
  readonly name: string;
  /** Both of its output streams. */
  readonly logFile: string;
  readonly exited: Promise<Exit>;
  /** Null while it runs. */
  exit(): Exit | null;
  lastOutput(lines?: number): string;
  /** Ends it and its children. With `graceMs`, it first gets SIGTERM and that long to leave. */
  stop(graceMs?: number): Promise<void>;
}

export interface SpawnOptions {
  /** By default nearly empty, so that no kubeconfig, proxy or `ETCD_` variable reaches a server. */
  readonly env?: NodeJS.ProcessEnv;
  /** By default the temporary folder. */
  readonly cwd?: string;
}

export interface Workspace {
  readonly folder: string;
  spawn(name: string, program: string, args: readonly string[], options?: SpawnOptions): Child;
  close(): Promise<void>;
}

// Outlives a process that is killed outright. Its input lists the running groups, and ends when we do.
const JANITOR = `
  while read -r line; do groups=$line; done
  for group in $groups; do kill -s KILL -- "-$group"; done
  [ ! -e "$1" ] || { sleep 1; rm -rf -- "$1"; }`;
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
const EXIT_UNFINISHED = 2;
const sweeps = new Set<() => void>();

export function openWorkspace(): Workspace {
  const folder = makeFolder();
  const running = new Map<number, Child>();
  const janitor = spawn('/bin/sh', ['-c', JANITOR, 'janitor', folder], {
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
  });
  const janitorLeft = new Promise((resolve) => janitor.on('exit', resolve).on('error', resolve));
  janitor.stdin.on('error', ignoreError);
  const tellJanitor = (): unknown => janitor.stdin.write(`${[...running.keys()].join(' ')}\n`);
  const sweep = (): void => {
    for (const group of running.keys()) signalGroup(group, 'SIGKILL');
    running.clear();
    tellJanitor();
    rmSync(folder, { recursive: true, force: true, maxRetries: 10 });
  };
  remember(sweep);

  let started = 0;
  let closed = false;
  return {
    folder,
    spawn(name, program, args, { env = { HOME: folder, TMPDIR: folder }, cwd = folder } = {}) {
      if (closed) throw new Error(`cannot start ${name}: the lab has been stopped`);
      const logFile = path.join(folder, `${name}-${++started}.log`);
      const { child, group } = startGroup(name, logFile, program, args, { env, cwd });
      if (group !== undefined) {
        running.set(group, child);
        tellJanitor();
        void child.exited.then(() => running.delete(group) && tellJanitor());
      }
      return child;
    },
    async close() {
      if (closed) return;
      closed = true;
      await Promise.all([...running.values()].map((child) => child.stop()));
      sweep();
      forget(sweep);
      janitor.stdin.end();
      await janitorLeft;
    },
  };
}

export function describeExit({ code, signal, error }: Exit): string {
  if (error !== undefined)
    return `could not be started (${error.code === 'ENOENT' ? 'not found' : error.code})`;
  return code === null ? `was ended by ${signal}` : `exited with status ${code}`;
}

/** Waits for a server to come up. One that exits or never does is reported with its last output. */
export async function awaitStart(child: Child, isUp: () => Promise<boolean>): Promise<void> {
  const seconds = 180;
  const settled = await waitUntil(async () => child.exit() !== null || isUp(), seconds * 1000);
  const exit = child.exit();
  if (settled && exit === null) return;
  const what = exit === null ? `did not come up in ${seconds} s` : describeExit(exit);
  throw new InputError(`${child.name} ${what}. Its last output:\n${child.lastOutput()}`);
}

function makeFolder(): string {
  try {
    return mkdtempSync(path.resolve(tmpdir(), 'stampede-lab-'));
  } catch (error) {
    throw new InputError(`cannot make a temporary folder for the lab: ${(error as Error).message}`);
  }
}

/** In a process group of its own, so that its children can be ended with it. */
function startGroup(
  name: string,
  logFile: string,
  program: string,
  args: readonly string[],
  options: SpawnOptions,
): { child: Child; group: number | undefined } {
  const log = openSync(logFile, 'a');
  const spawned = spawn(program, args, { ...options, stdio: ['ignore', log, log], detached: true });
  closeSync(log);
  const group = spawned.pid;
  let exit: Exit | null = null;
  const exited = new Promise<Exit>((resolve) => {
    spawned.on('error', (error) => resolve((exit = { code: null, signal: null, error })));
    spawned.on('exit', (code, signal) => {
      signalGroup(group, 'SIGKILL');
      resolve((exit = { code, signal }));
    });
  });
  const child: Child = {
    name,
    logFile,
    exited,
    exit: () => exit,
    lastOutput: (lines = 10) => lastLines(logFile, lines),
    async stop(graceMs = 0) {
      if (exit === null && graceMs > 0) {
        signalGroup(group, 'SIGTERM');
        await waitUntil(() => exit !== null, graceMs);
      }
      if (exit === null) signalGroup(group, 'SIGKILL');
      await exited;
    },
  };
  return { child, group };
}

function signalGroup(group: number | undefined, signal: NodeJS.Signals): void {
  try {
    if (group !== undefined) process.kill(-group, signal);
  } catch {
    // Nothing of the group is left.
  }
}

function remember(sweep: () => void): void {
  if (sweeps.size === 0) {
    process.on('exit', sweepAll);
    for (const signal of SIGNALS) process.on(signal, onSignal);
  }
  sweeps.add(sweep);
}

function forget(sweep: () => void): void {
  sweeps.delete(sweep);
  if (sweeps.size > 0) return;
  process.off('exit', sweepAll);
  for (const signal of SIGNALS) process.off(signal, onSignal);
}

function sweepAll(): void {
  for (const sweep of sweeps) sweep();
}

/** A signal's default action skips `exit` listeners. A caller with a listener of its own decides when to go. */
function onSignal(signal: NodeJS.Signals): void {
  if (process.listenerCount(signal) === 1) process.exit(EXIT_UNFINISHED);
}
