/** From a request and its user to its schema, level and hand. */
import { MUTATING, READ_ONLY, type FlowControlConfig, type SchemaConfig } from './config.ts';
import { handOf } from './hand.ts';
import type { User } from './identity.ts';
import { ruleMatches, type RequestAttributes } from './matching.ts';

export type { RequestAttributes } from './matching.ts';

export interface Flow {
  /** The FlowSchema's name; empty with APF off. */
  readonly schema: string;
  /** An index into the configuration's `levels`. */
  readonly level: number;
  /** Empty unless the level has several queues. */
  readonly distinguisher: string;
  /** Empty unless the level queues. */
  readonly hand: readonly number[];
  /** With APF off, a member of `system:masters`, who is served even when no slot is free. */
  readonly privileged: boolean;
}

const LONG_RUNNING_SUBRESOURCES = ['exec', 'attach', 'portforward', 'log', 'proxy'];

/** Null for a request that bypasses flow control (`configController.startRequest`, 1.30–1.37). */
export function flowOf(config: FlowControlConfig, attributes: RequestAttributes, user: User): Flow | null {
  if (bypassesFlowControl(attributes)) return null;
  if (!config.enabled) return countedFlow(attributes, user);
  const { object, level } = matchingSchema(config, attributes, user);
  const { queues, handSize } = config.levels[level];
  const schema = object.metadata.name;
  if (queues <= 1)
    return { schema, level, distinguisher: '', hand: queues === 1 ? [0] : [], privileged: false };
  const method = object.spec.distinguisherMethod?.type;
  const namespace = 'path' in attributes ? '' : attributes.namespace;
  const distinguisher = method === 'ByUser' ? user.name : method === 'ByNamespace' ? namespace : '';
  const hand = handOf(schema, distinguisher, queues, handSize);
  return { schema, level, distinguisher, hand, privileged: false };
}

/** Long-running requests, watches apart (`BasicLongRunningRequestCheck`, 1.30–1.37). */
export function bypassesFlowControl(attributes: RequestAttributes): boolean {
  if (attributes.verb === 'proxy') return true;
  return 'path' in attributes
    ? attributes.path.startsWith('/debug/pprof/')
    : LONG_RUNNING_SUBRESOURCES.includes(attributes.subresource);
}

function matchingSchema(
  { schemas }: FlowControlConfig,
  attributes: RequestAttributes,
  user: User,
): SchemaConfig {
  const match = schemas.find(
    ({ object, level }) =>
      level >= 0 && object.spec.rules?.some((rule) => ruleMatches(rule, attributes, user)),
  );
  return match ?? schemas[schemas.findIndex(({ object }) => object.metadata.name === 'catch-all')];
}

/** With APF off (`WithMaxInFlightLimit`, 1.30–1.37). */
function countedFlow({ verb }: RequestAttributes, user: User): Flow | null {
  if (verb === 'watch') return null;
  const level = verb === 'get' || verb === 'list' ? READ_ONLY : MUTATING;
  const privileged = user.groups.includes('system:masters');
  return { schema: '', level, distinguisher: '', hand: [], privileged };
}
