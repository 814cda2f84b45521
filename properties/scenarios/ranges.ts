import type { CommandType } from '../../model/commands.ts';

/** Both ends are included. A `fractional` range also holds numbers that are not whole. */
export interface Range {
  readonly min: number;
  readonly max: number;
  readonly fractional?: boolean;
}

export const MAX_COMMANDS = 12;

const EXTRA_FILL = { min: 0, max: 90 };
const REFUSAL = { min: 10, max: 300 };

/** What the search may do to a cluster. A range is never narrowed to get a green run. */
export const RANGES = {
  wait: { seconds: { min: 0.1, max: 120, fractional: true } },
  'write-burst': { writes: { min: 1, max: 2000 }, seconds: { min: 1, max: 10 } },
  delete: { objects: { min: 1, max: 50 } },
  'restart-apiserver': { downSeconds: { min: 1, max: 30 }, extraFillSeconds: EXTRA_FILL },
  'reinitialize-cache': { extraFillSeconds: EXTRA_FILL },
  'drop-watches': {},
  'restart-clients': {},
  'add-nodes': { percent: { min: 1, max: 20 } },
  'list-flood': { listsPerSecond: { min: 10, max: 1000 }, seconds: { min: 1, max: 120 } },
  'event-storm': { eventsPerSecond: { min: 200, max: 5000 }, seconds: { min: 10, max: 120 } },
  compact: {},
  defragment: {},
  'etcd-leader-change': {},
  'slow-disk': { fsyncMilliseconds: { min: 10, max: 5000 }, seconds: { min: 1, max: 60 } },
  'etcd-outage': { seconds: { min: 1, max: 90 } },
  'packet-loss': { percent: { min: 1, max: 30 }, seconds: { min: 1, max: 60 } },
  partition: { seconds: { min: 1, max: 90 } },
  deny: { seconds: REFUSAL },
  'missing-resource': { seconds: REFUSAL },
  'failing-conversion': { seconds: REFUSAL },
  'slow-backend': { delaySeconds: { min: 1, max: 120 }, seconds: { min: 1, max: 120 } },
  'backend-outage': { seconds: { min: 1, max: 120 } },
} as const satisfies Record<CommandType, Record<string, Range>>;
