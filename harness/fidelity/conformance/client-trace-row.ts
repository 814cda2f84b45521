/** The form of a `client-trace` row, and the profile of each recorded program. */
import { z } from 'zod';
import type { Profile } from '../../../model/clients/profile.ts';
import { SECOND, type Micros } from '../../../model/kernel/units.ts';
import { resolveProfile } from '../../config/profiles/resolve.ts';
import { profileSchema, type ProfileSpec } from '../../config/profiles/schema.ts';
import { partOf, releaseOf, UnsupportedRow, type Row } from './row.ts';

const seconds = z.number().min(0).max(3600);
const status = z.int().min(400).max(599);

const faultSchema = z.strictObject({
  name: z.string(),
  from: z.enum(['start', 'steady']),
  cut: z.enum(['close', 'reset', 'stream-reset', 'none']).optional(),
  on: z.enum(['list', 'versioned-list', 'page', 'watch', 'lease']).optional(),
  seconds: seconds.optional(),
  times: z.int().min(1).optional(),
  cap: z.int().min(1).max(10_000).optional(),
  status: status.optional(),
  retryAfter: seconds.optional(),
  errorEvent: status.optional(),
  empty: z.boolean().optional(),
  rewrite: z.enum(['expired', 'future']).optional(),
  slowMs: z.number().min(0).max(3_600_000).optional(),
  refuse: z.boolean().optional(),
  expire: z.boolean().optional(),
  deleteInGap: z.boolean().optional(),
});

const tracedSchema = z.object({
  at: z.number(),
  verb: z.string(),
  resourceVersion: z.string(),
  limit: z.number().optional(),
  status: z.number(),
  retryAfter: z.number().optional(),
  errorEvent: z.number().optional(),
});

const outcomeSchema = z.object({
  requests: z.number(),
  faulted: z.number(),
  trace: z.array(tracedSchema),
  reaction: z.string(),
  honoursRetryAfter: z.string().nullable(),
  hotLoop: z.boolean(),
  liftedAt: z.number(),
  exited: z.union([z.literal(false), z.object({ code: z.number(), at: z.number() })]),
  converged: z.boolean(),
  noticedDelete: z.boolean().optional(),
  openWatches: z.number(),
});

const inputSchema = z.object({ client: z.string(), version: z.string(), fault: faultSchema });

export type InjectedFault = z.infer<typeof faultSchema>;
export type Traced = z.infer<typeof tracedSchema>;
export type Outcome = z.infer<typeof outcomeSchema>;

export interface Program {
  readonly profile: Profile;
  readonly leads: boolean;
  readonly http2: boolean;
  /** How long after the lift it was given to catch up. */
  readonly patience: Micros;
}

export const GO_PATIENCE = 65 * SECOND;

const SCHEDULER: ProfileSpec = {
  requests: { qps: 50, burst: 100 },
  leaderElection: { standbyWatches: true },
};

/** Each is a built-in profile, with what the program around the library changes. */
const PROGRAMS = new Map<string, ProfileSpec>([
  ['client-go-informer', SCHEDULER],
  ['client-go-leader', SCHEDULER],
  ['client-go-watch-list', { ...SCHEDULER, informer: { start: 'watch-list' } }],
  ['client-node-restart', { extends: 'kubernetes-client-node' }],
  [
    'client-node',
    {
      extends: 'kubernetes-client-node',
      informer: {
        reactions: [
          { places: ['watch'], faults: [410], action: 'relist' },
          { places: ['list', 'watch'], action: 'exit', exitCode: 0 },
          { faults: ['reset', 'stream-reset'], action: 'exit', exitCode: 0 },
        ],
      },
    },
  ],
  ['python-watch', { extends: 'kubernetes-client-python' }],
  [
    'python-watch-loop',
    {
      extends: 'kubernetes-client-python',
      informer: {
        start: 'watch',
        reactions: [
          { places: ['stream'], faults: [410], action: 'resume', times: 1 },
          { action: 'rewatch', wait: '1s' },
        ],
      },
    },
  ],
  ['kopf', { extends: 'kopf' }],
]);

export function readTraceRow(row: Row): { program: Program; fault: InjectedFault; recorded: Outcome } {
  const { client, version, fault } = partOf(row, 'input', inputSchema);
  const spec = PROGRAMS.get(client);
  if (!spec) throw new UnsupportedRow(`there is no profile for the client ${client}`);
  const http2 = spec.extends === undefined;
  const program = {
    profile: resolveProfile(
      partOf({ ...row, input: { ...spec, version } }, 'input', profileSchema),
      releaseOf(row),
    ),
    leads: client === 'client-go-leader',
    http2,
    patience: http2 ? GO_PATIENCE : (client === 'kopf' ? 30 : 20) * SECOND,
  };
  return { program, fault, recorded: partOf(row, 'observed', outcomeSchema) };
}
