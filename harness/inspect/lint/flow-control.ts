/** Flow control that a server would accept, and that does harm or nothing. */
import { isDeepStrictEqual } from 'node:util';
import type { FlowControlConfig, FlowSchema, LevelConfig, PriorityLevel } from '../../../model/apf/config.ts';
import { DEFAULT_LEVELS, defaultSchemas } from '../../../model/apf/defaults.ts';
import { widestList } from '../../../model/apf/work.ts';
import { gatesOf, type Release } from '../../../model/versions.ts';
import type { FieldError } from '../../config/flow-control/decode.ts';
import { quote, suggestion } from '../../io/suggest.ts';
import { count } from '../../../text/words.ts';
import { deadValues } from './flow-control-rules.ts';
import { shadowedRules } from './flow-control-shadows.ts';
import { trafficWarnings, type LeaseHolder } from './flow-control-traffic.ts';

export interface FlowControlInput {
  readonly release: Release;
  /** The user's own objects, defaulted. */
  readonly schemas: readonly FlowSchema[];
  readonly levels: readonly PriorityLevel[];
  /** Those objects over the release's defaults. */
  readonly config: FlowControlConfig;
  readonly leaseHolders: readonly LeaseHolder[];
  /**
   * The levels that objects with errors define and name; '' where not even that can be read.
   * What only follows from such an error gets no warning of its own.
   */
  readonly unread?: { readonly levels: readonly string[]; readonly levelsOfSchemas: readonly string[] };
}

export interface FlowControlWarning {
  readonly kind: 'FlowSchema' | 'PriorityLevelConfiguration' | 'client';
  readonly name: string;
  readonly field?: string;
  readonly message: string;
}

export function flowControlWarnings(input: FlowControlInput): FlowControlWarning[] {
  const { release, config } = input;
  const schemas = apartFrom(defaultSchemas(release), input.schemas);
  const levels = apartFrom(DEFAULT_LEVELS, input.levels);
  const about = (
    object: FlowSchema | PriorityLevel,
    found: readonly Omit<FlowControlWarning, 'kind' | 'name'>[],
  ): FlowControlWarning[] =>
    found.map((warning) => ({ kind: object.kind, name: object.metadata.name, ...warning }));
  if (!config.enabled) {
    const message =
      'has no effect under --enable-priority-and-fairness=false; remove that flag, or this object';
    return [...schemas, ...levels].flatMap((object) => about(object, [{ message }]));
  }
  return [
    ...schemas.flatMap((schema) =>
      about(schema, [...schemaFlaws(schema, input), ...deadValues(schema), ...shadowedRules(schema, config)]),
    ),
    ...levels.flatMap((object) =>
      about(
        object,
        config.levels.flatMap((level, index) =>
          level.name === object.metadata.name ? [...levelFlaws(level, index, input)] : [],
        ),
      ),
    ),
    ...trafficWarnings({ ...input, schemas, levels }),
  ];
}

function apartFrom<Kind extends FlowSchema | PriorityLevel>(
  defaults: readonly Kind[],
  objects: readonly Kind[],
): Kind[] {
  return objects.filter((object) => !defaults.some((known) => isDeepStrictEqual(known, object)));
}

function mayInclude(names: readonly string[] = [], name: string): boolean {
  return names.includes(name) || names.includes('');
}

function* schemaFlaws(
  { spec }: FlowSchema,
  { config: { levels }, unread }: FlowControlInput,
): Generator<FieldError> {
  const { name } = spec.priorityLevelConfiguration;
  const level = levels.find((known) => known.name === name);
  if (!level && !mayInclude(unread?.levels, name)) {
    const choices = suggestion(
      name,
      levels.map((known) => known.name),
    );
    yield {
      field: 'spec.priorityLevelConfiguration.name',
      message: `the priority level ${quote(name)} does not exist, so the server skips this schema; create the level or name another${choices}`,
    };
  }
  if (!spec.rules)
    yield { field: 'spec', message: 'has no rules, so it can never match; add a rule, or remove the schema' };
  const manyUsers = spec.rules?.some(({ subjects }) =>
    subjects.some(
      (subject) =>
        subject.kind === 'Group' ||
        (subject.kind === 'User' ? subject.user : subject.serviceAccount).name === '*',
    ),
  );
  if (level && level.queues > 1 && manyUsers && !spec.distinguisherMethod) {
    yield {
      field: 'spec',
      message:
        'has no distinguisherMethod, so all its users are one flow and one of them can fill the queues of all; add distinguisherMethod: { type: ByUser }',
    };
  }
}

function* levelFlaws(
  level: LevelConfig,
  index: number,
  { config, release, unread }: FlowControlInput,
): Generator<FieldError> {
  if (level.type === 'exempt') return;
  const { nominal, lower, upper, queues, handSize } = level;
  const users = config.schemas.filter((schema) => schema.level === index).map(({ object }) => object);
  const sharesField = 'spec.limited.nominalConcurrencyShares';
  const queuingField = 'spec.limited.limitResponse.queuing';
  if (users.length === 0 && !mayInclude(unread?.levelsOfSchemas, level.name)) {
    yield {
      field: 'metadata.name',
      message: `no FlowSchema names this level, so its ${count(nominal, 'nominal seat')} serve nobody; add a schema for it, or remove it`,
    };
  }
  if (level.type === 'reject') {
    if (nominal > 0) return;
    yield {
      field: sharesField,
      message:
        'zero shares do not block a level that rejects: it still runs one request at a time; deny the requests with RBAC, or give the level shares',
    };
    return;
  }
  if (upper === 0) {
    yield {
      field: sharesField,
      message:
        'the level has no seats and may borrow none, so every request waits and then gets 429; give it shares',
    };
  } else if (lower === 0) {
    yield {
      field: nominal === 0 ? sharesField : 'spec.limited.lendablePercent',
      message: `an idle level keeps no seats, so a request waits up to 10 s for the next adjustment; ${nominal === 0 ? 'give it shares' : 'lower lendablePercent'}`,
    };
  }
  const width = widestList({ gates: gatesOf(release) }, level);
  if (handSize === queues) {
    if (!users.some(({ spec }) => spec.distinguisherMethod)) return;
    yield {
      field: `${queuingField}.queues`,
      message: `every flow's hand holds ${queues === 1 ? 'the only queue' : `all ${queues} queues`}, so one heavy flow delays all the others; use many more queues than handSize, such as 64 and 6`,
    };
  } else if (nominal > 0 && handSize * width >= nominal) {
    yield {
      field: `${queuingField}.handSize`,
      message: `a hand of ${handSize} times a list of ${count(width, 'seat')} reaches the level's ${count(nominal, 'nominal seat')}, so one flow takes them all in a single turn; lower handSize, or raise nominalConcurrencyShares`,
    };
  }
}
