/** The steps of a cache episode, and their outcomes, as recordings/README.md describes them. */
import { z } from 'zod';
import { matchField, serverFields } from './cache-lab.ts';

const label = z.string().optional();
const resourceVersion = z.string().default('unset');

export const cacheStep = z.discriminatedUnion('op', [
  z.object({
    op: z.literal('write'),
    count: z.int().min(1).max(10_000),
    as: label,
    bytes: z.int().min(0).default(0),
  }),
  z.object({ op: z.literal('writeOther'), as: label }),
  z.object({ op: z.literal('compact'), by: z.enum(['apiserver', 'etcd']) }),
  z.object({
    op: z.enum(['holdFill', 'releaseFill', 'stallFeed', 'resumeFeed', 'cutFeed', 'restart', 'capacity']),
  }),
  z.object({
    op: z.literal('wait'),
    seconds: z.number().min(0).max(86_400),
    since: z.literal('warming').optional(),
  }),
  z.object({ op: z.literal('health'), path: z.enum(['readyz', 'livez', 'healthz']) }),
  z.object({
    op: z.literal('request'),
    verb: z.enum(['get', 'list']),
    resourceVersion,
    match: matchField,
    limit: z.int().min(0).default(0),
    continue: label,
    as: label,
  }),
  z.object({
    op: z.literal('openWatch'),
    id: z.string(),
    resourceVersion,
    bookmarks: z.boolean().default(false),
    timeoutSeconds: z.number().min(0).default(0),
    sendInitialEvents: z.boolean().default(false),
    reads: z.boolean().default(true),
  }),
  z.object({ op: z.literal('pollWatch'), id: z.string() }),
]);
export type CacheStep = z.infer<typeof cacheStep>;
export type CacheStepOf<Op extends CacheStep['op']> = Extract<CacheStep, { op: Op }>;

export const cacheEpisodeInput = z.object({
  ...serverFields,
  cached: z.boolean().default(true),
  steps: z.array(cacheStep),
});

export type CacheOutcome = Record<string, string | number | boolean | undefined> | null;
