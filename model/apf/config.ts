/** One apiserver's flow control as it follows from its flags and objects. All of it is immutable. */
import type { Release } from '../versions.ts';
import { DEFAULT_LEVELS, defaultSchemas } from './defaults.ts';
import type { FlowSchema, PriorityLevel, Queuing, Shares } from './objects.ts';

export type { FlowSchema, PriorityLevel } from './objects.ts';

/** A level that does not queue has 0 for `queues`, `handSize` and `queueLengthLimit`. */
export interface LevelConfig extends Queuing {
  readonly name: string;
  /** With APF off there are only `counter`s. One whose `nominal` is 0 has no limit. */
  readonly type: 'exempt' | 'queue' | 'reject' | 'counter';
  readonly shares: number;
  readonly nominal: number;
  /** What is left when it has lent all that it may, and what it has when it has borrowed all. */
  readonly lower: number;
  readonly upper: number;
}

export interface SchemaConfig {
  readonly object: FlowSchema;
  /** An index into `levels`; -1 when the level does not exist, so that the schema is skipped. */
  readonly level: number;
}

export interface FlowControlConfig {
  readonly enabled: boolean;
  /** The sum of the two in-flight flags. */
  readonly totalSeats: number;
  readonly exemptSeatsSetAside: boolean;
  readonly levels: readonly LevelConfig[];
  /** In the order in which they are tried. */
  readonly schemas: readonly SchemaConfig[];
}

interface FlowControlOptions {
  readonly release: Release;
  /** Added to the release's defaults. An object replaces an earlier one of its name. */
  readonly schemas?: readonly FlowSchema[];
  readonly levels?: readonly PriorityLevel[];
  readonly enabled?: boolean;
  readonly maxRequestsInflight?: number;
  readonly maxMutatingRequestsInflight?: number;
}

/** The indexes of the two levels that there are with APF off. */
export const READ_ONLY = 0;
export const MUTATING = 1;

const NO_QUEUES: Queuing = { queues: 0, handSize: 0, queueLengthLimit: 0 };

export function flowControlConfig({
  release,
  schemas = [],
  levels = [],
  enabled = true,
  maxRequestsInflight = 400,
  maxMutatingRequestsInflight = 200,
}: FlowControlOptions): FlowControlConfig {
  const totalSeats = maxRequestsInflight + maxMutatingRequestsInflight;
  const { exemptSeatsSetAside } = release;
  if (!enabled) {
    const counters = [
      counter('read-only', maxRequestsInflight),
      counter('mutating', maxMutatingRequestsInflight),
    ];
    return { enabled, totalSeats, exemptSeatsSetAside, levels: counters, schemas: [] };
  }
  const allLevels = lastOfEachName([...DEFAULT_LEVELS, ...levels]);
  const allShares = allLevels.reduce((sum, level) => sum + sharesOf(level).nominalConcurrencyShares, 0);
  const indexes = new Map(allLevels.map((level, index) => [level.metadata.name, index]));
  return {
    enabled,
    totalSeats,
    exemptSeatsSetAside,
    levels: allLevels.map((level) => levelConfig(level, totalSeats, allShares)),
    schemas: lastOfEachName([...defaultSchemas(release), ...schemas])
      .sort(byPrecedence)
      .map((object) => ({ object, level: indexes.get(object.spec.priorityLevelConfiguration.name) ?? -1 })),
  };
}

function lastOfEachName<Named extends FlowSchema | PriorityLevel>(objects: readonly Named[]): Named[] {
  return [...new Map(objects.map((object) => [object.metadata.name, object])).values()];
}

function byPrecedence(a: FlowSchema, b: FlowSchema): number {
  return (
    a.spec.matchingPrecedence - b.spec.matchingPrecedence || (a.metadata.name < b.metadata.name ? -1 : 1)
  );
}

function sharesOf({ spec }: PriorityLevel): Shares {
  return spec.type === 'Limited'
    ? spec.limited
    : (spec.exempt ?? { nominalConcurrencyShares: 0, lendablePercent: 0 });
}

/** A level's seats and their bounds (`finishQueueSetReconfigsLocked`, 1.30–1.37). */
function levelConfig(level: PriorityLevel, totalSeats: number, allShares: number): LevelConfig {
  const { nominalConcurrencyShares: shares, lendablePercent, borrowingLimitPercent } = sharesOf(level);
  const nominal = Math.ceil((totalSeats * shares) / allShares);
  const percentOfNominal = (percent: number): number => Math.round((nominal * percent) / 100);
  const response = level.spec.type === 'Limited' ? level.spec.limited.limitResponse : null;
  const { queues, handSize, queueLengthLimit } = response?.type === 'Queue' ? response.queuing : NO_QUEUES;
  return {
    name: level.metadata.name,
    type: response === null ? 'exempt' : response.type === 'Queue' ? 'queue' : 'reject',
    shares,
    nominal,
    lower: nominal - percentOfNominal(lendablePercent),
    upper:
      nominal + (borrowingLimitPercent === undefined ? totalSeats : percentOfNominal(borrowingLimitPercent)),
    queues,
    handSize,
    queueLengthLimit,
  };
}

function counter(name: string, limit: number): LevelConfig {
  return { name, type: 'counter', shares: 0, nominal: limit, lower: limit, upper: limit, ...NO_QUEUES };
}
