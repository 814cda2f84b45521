/** The steps of a cache episode, and their outcomes, as recordings/README.md describes them. */
import { z } from 'zod';
import { SECOND } from '../../../model/kernel/units.ts';
import { UNSET } from '../../../model/protocol.ts';
import { matchField, selectorField, serverFields } from './cache-lab.ts';
import { UnsupportedRow } from './row.ts';

const label = z.string().optional();
const resourceVersion = z.string().default('unset');
const object = z.int().min(0);
const selector = selectorField.default('none');

export const cacheStep = z.discriminatedUnion('op', [
  z.object({
    op: z.literal('write'),
    count: z.int().min(1).max(10_000),
    as: label,
    bytes: z.int().min(0).default(0),
  }),
  z.object({ op: z.enum(['update', 'delete']), object, as: label }),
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
  z.object({ op: z.literal('price'), resourceVersion, limit: z.int().min(0).default(0), selector }),
  z.object({
    op: z.literal('request'),
    verb: z.enum(['get', 'list']),
    resourceVersion,
    match: matchField,
    limit: z.int().min(0).default(0),
    continue: label,
    selector,
    object: object.default(0),
    as: label,
  }),
  z.object({
    op: z.literal('openWatch'),
    id: z.string(),
    resourceVersion,
    selector,
    bookmarks: z.boolean().default(false),
    timeoutSeconds: z.number().min(0).default(0),
    sendInitialEvents: z.boolean().default(false),
    reads: z.boolean().default(true),
  }),
  z.object({ op: z.literal('pollWatch'), id: z.string() }),
]);
export type CacheStep = z.infer<typeof cacheStep>;
export type CacheStepOf<Op extends CacheStep['op']> = CacheStep & { op: Op };
/** As a row spells it, without the defaults. */
export type WrittenStep = z.input<typeof cacheStep>;

export const cacheEpisodeInput = z
  .object({
    ...serverFields,
    cached: z.boolean().default(true),
    detailed: z.boolean().default(false),
    steps: z.array(cacheStep),
    compactor: z.boolean().optional(),
  })
  // Generated rows that do not say were saved by version 0.1, whose lab had no compactor.
  .transform((input) => ({ ...input, compactor: input.compactor ?? !input.detailed }));
export type EpisodeMode = Pick<z.infer<typeof cacheEpisodeInput>, 'cached' | 'detailed'>;

/** Who sends a list whose price is asked for. Flow control puts it in `global-default`. */
export const PAYING_USER = 'someone';

/** A request that took this long sat out the wait for freshness. */
export const WAITED = 2.5 * SECOND;

/** In a detailed episode another resource is written before these, so that stray writes change nothing. */
export function followsOtherWrite({ op }: CacheStep): boolean {
  return op === 'request' || op === 'openWatch' || op === 'compact' || op === 'restart';
}

/** What steps have named for later ones. */
export class Labels<Value> extends Map<string, Value> {
  give(name: string | undefined, value: Value): void {
    if (name !== undefined) this.set(name, value);
  }

  named(name: string): Value {
    if (!this.has(name)) throw new UnsupportedRow(`no earlier step gives the label ${JSON.stringify(name)}`);
    return this.get(name) as Value;
  }
}

/** `future` is far beyond any revision that a recording reaches. */
export const FIRST_VERSIONS = { unset: UNSET, 0: 0, future: 1_000_000_000 };

export type CacheOutcome = Record<string, string | number | boolean | undefined> | null;

/** The seconds depend on how long earlier steps took, so a detailed episode says only that the header came. */
export function retryAfterOf(seconds: number, detailed: boolean): number | true | undefined {
  if (seconds === 0) return undefined;
  return detailed || seconds;
}

/** The state of a watch that has just opened, with who serves it if anyone does. */
export function withSource(state: CacheOutcome, source: () => string | undefined): CacheOutcome {
  return state?.status === 200 && state.watchError === undefined ? { ...state, source: source() } : state;
}
