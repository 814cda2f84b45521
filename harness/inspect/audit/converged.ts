/** The final state of a drill: the user's own check, and the informers that the log shows to have given up. */
import { spawn } from 'node:child_process';
import { MINUTE, type Micros } from '../../../model/kernel/units.ts';
import { emptyView } from '../../../model/objects/view.ts';
import type { FinalState } from '../../../model/observations.ts';
import { InputError } from '../../io/input-error.ts';
import { quote } from '../../io/suggest.ts';
import type { Callers } from './callers.ts';
import type { Recording } from './streams.ts';

/** Twice the longest wait of client-go's backoff. */
const GIVEN_UP_AFTER = 2 * MINUTE;
const SHELL_CANNOT_RUN = [126, 127];
const KEPT_OUTPUT = 4000;

export interface Check {
  readonly command: string;
  /** 0 when the cluster has converged. */
  readonly status: number;
  readonly lastLines: string[];
}

export async function runCheck(command: string): Promise<Check> {
  if (command.trim() === '') throw new InputError('--converged needs a command');
  const child = spawn(command, { shell: true, stdio: ['ignore', 'pipe', 'pipe'] });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (text: string) => (output = (output + text).slice(-KEPT_OUTPUT)));
  }
  const status = await new Promise<number | null>((resolve) =>
    child.on('close', resolve).on('error', () => resolve(null)),
  );
  const lastLines = output.split(/\r?\n/).filter(Boolean).slice(-10);
  if (status === null || SHELL_CANNOT_RUN.includes(status)) {
    throw new InputError(
      [`--converged: ${quote(command)} could not be run to its end`, ...lastLines].join('\n'),
    );
  }
  return { command, status, lastLines };
}

/** What informers hold is known only from the check, which speaks for all of them at once. */
export function finalStates(
  { table, streams, from, to }: Recording,
  order: Uint32Array,
  callers: Callers,
  check: Check,
): FinalState[] {
  const lastRow = new Int32Array(streams.length);
  const lastHeard = new Map<string, Micros>();
  const replicaOf = (row: number): string => {
    const { client, replica } = callers.all[callers.ofRow[row]];
    return `${replica} ${client}`;
  };
  for (const row of order) lastRow[table.stream[row]] = row;
  for (const row of lastRow) {
    // Leases and writes are not kept by replica, so they speak only for a client that has one.
    const { client, purpose } = streams[table.stream[row]];
    if (purpose !== 'informer' && client.replicas.size > 1) continue;
    lastHeard.set(replicaOf(row), Math.max(table.at[row], lastHeard.get(replicaOf(row)) ?? 0));
  }

  const view = check.status === 0 ? emptyView() : null;
  return callers.all.flatMap((caller) => {
    if (caller.purpose !== 'informer') return [];
    const row = lastRow[caller.selection];
    const isPassing = table.status[row] === 429 || table.status[row] >= 500;
    const gaveUp = isPassing && (lastHeard.get(replicaOf(row)) ?? 0) - table.at[row] > GIVEN_UP_AFTER;
    return {
      kind: 'final-state',
      at: to - from,
      caller,
      running: true,
      watching: !gaveUp,
      view,
      expected: view,
      unreconciled: 0,
    };
  });
}
