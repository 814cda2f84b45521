/** The final state of a drill: the user's own check, and the informers that the log shows to have given up. */
import { spawn } from 'node:child_process';
import { MINUTE, type Micros } from '../../../model/kernel/units.ts';
import { emptyView } from '../../../model/objects/view.ts';
import type { FinalState } from '../../../model/observations.ts';
import { InputError } from '../../io/input-error.ts';
import type { Callers } from './callers.ts';
import type { Recording } from './streams.ts';

/** Twice the longest wait of client-go's backoff. */
const GIVEN_UP_AFTER = 2 * MINUTE;
const SHELL_CANNOT_RUN = [126, 127];
/** Ends the command's whole process group when its input closes, which happens however this process ends. */
const LIFELINE = 'exec 3<&0 </dev/null; ( (read -r _ <&3; kill -s KILL 0) >/dev/null 2>&1 & ); exec 3<&-; ';

/** The command and its output may hold secrets, so they are not kept. */
export interface Check {
  /** 0 when the cluster has converged. */
  readonly status: number;
}

export async function runCheck(command: string): Promise<Check> {
  if (command.trim() === '') throw new InputError('--converged needs a command');
  const detached = process.platform !== 'win32';
  const child = spawn(detached ? LIFELINE + command : command, {
    shell: true,
    detached,
    stdio: ['pipe', 2, 2],
  });
  const status = await new Promise<number | null>((resolve) =>
    child.on('exit', resolve).on('error', () => resolve(null)),
  );
  if (status === null || SHELL_CANNOT_RUN.includes(status)) {
    throw new InputError('the command of --converged could not be run to its end');
  }
  return { status };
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
