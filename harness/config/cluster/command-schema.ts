/** The commands of a scenario file. The bounds are wider than the ranges that the search draws from. */
import { z } from 'zod';
import type { Command, CommandType } from '../../../model/commands.ts';
import { SECOND } from '../../../model/kernel/units.ts';
import { boolean, decimal, integer, integerOr } from '../../io/quantities.ts';
import { LIMITS } from './limits.ts';

const seconds = decimal({ max: LIMITS.duration / SECOND });
const rate = decimal({ max: LIMITS.perSecond });
const count = integer({ max: 1_000_000 });
const name = z.string().min(1);
const SERVERS = { max: LIMITS.servers - 1 };

const SHAPES = {
  wait: { seconds },
  'write-burst': { resource: name, writes: count, seconds },
  delete: { resource: name, objects: count },
  'restart-apiserver': {
    servers: integerOr(['all', 'rolling'], SERVERS),
    graceful: boolean(),
    downSeconds: seconds,
    extraFillSeconds: seconds,
    upgrade: boolean().optional(),
  },
  'reinitialize-cache': { resource: name, servers: integerOr(['all'], SERVERS), extraFillSeconds: seconds },
  'drop-watches': { client: name.optional(), reset: boolean() },
  'restart-clients': { client: name.optional() },
  'add-nodes': { percent: decimal({ max: 1000 }) },
  'list-flood': { client: name.optional(), listsPerSecond: rate, seconds },
  'event-storm': { eventsPerSecond: rate, seconds },
  compact: { store: name },
  defragment: { store: name },
  'etcd-leader-change': { store: name },
  'slow-disk': { store: name, fsyncMilliseconds: decimal({ max: 600_000 }), seconds },
  'etcd-outage': { store: name, mode: z.enum(['dead', 'no-quorum']), seconds },
  'packet-loss': { percent: decimal({ max: 100 }), seconds },
  partition: { server: integer(SERVERS).optional(), client: name.optional(), seconds },
  deny: { client: name, resource: name, seconds },
  'missing-resource': { client: name, resource: name, seconds },
  'failing-conversion': { resource: name, seconds },
  'slow-backend': { backend: name, delaySeconds: seconds, seconds },
  'backend-outage': { backend: name, seconds },
} satisfies Record<CommandType, z.ZodRawShape>;

export const COMMAND_TYPES = Object.keys(SHAPES) as CommandType[];

const [first, ...others] = COMMAND_TYPES.map((type) =>
  z.strictObject({ type: z.literal(type), ...SHAPES[type] }),
);

export const commandSchema = z
  .discriminatedUnion('type', [first, ...others])
  .refine((command) => command.type !== 'partition' || 'server' in command !== 'client' in command, {
    error: 'a partition names either a server or a client',
  }) as unknown as z.ZodType<Command>;
