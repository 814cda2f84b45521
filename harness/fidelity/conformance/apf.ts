/** The model of API Priority and Fairness against rows recorded from real servers. */
import { z } from 'zod';
import { flowOf } from '../../../model/apf/classify.ts';
import { handOf } from '../../../model/apf/hand.ts';
import { parseRequest, type ParsedRequest } from '../../../model/apf/request-url.ts';
import { currentLimits } from '../../../model/apf/seats.ts';
import { estimateWork, UNCOUNTED } from '../../../model/apf/work.ts';
import { addWatcher, interestedWatchers, noWatchers } from '../../../model/cache/watchers.ts';
import { MILLISECOND } from '../../../model/kernel/units.ts';
import type { Selection } from '../../../model/objects/catalog.ts';
import type { Setup } from '../../../model/setup.ts';
import { flowSetup, requestFields, serverFields, whole } from './apf-input.ts';
import { ModelLab } from './model-lab.ts';
import { differences, partOf, UnsupportedRow, type RowCheck } from './row.ts';

const anyFields = z.looseObject({});
export const classifyInput = z.object({
  ...serverFields,
  ...requestFields,
  headersOnly: z.boolean().default(false),
});

export const checkClassify: RowCheck = (row) => {
  const input = partOf(row, 'input', classifyInput);
  const observed = partOf(row, 'observed', anyFields);
  const config = flowSetup(row.kubernetes, input).server.flowControl;
  const { attributes } = parseRequest(input.method, input.url);
  const flow = flowOf(config, attributes, { name: input.user, groups: input.groups });
  const level = flow && config.levels[flow.level];
  const inHeaders = {
    bypass: flow === null,
    flowSchema: flow && flow.schema,
    priorityLevel: level && level.name,
  };
  if (input.headersOnly) return differences(observed, inHeaders);
  return differences(observed, {
    ...inHeaders,
    distinguisher: level && level.queues > 1 ? flow.distinguisher : undefined,
    // They are recorded from authorization, which a member of system:masters skips.
    attributes: input.groups.includes('system:masters') && !observed.attributes ? undefined : attributes,
  });
};

const handInput = z
  .object({
    flowSchema: z.string(),
    distinguisher: z.string(),
    queues: whole,
    handSize: whole.min(1).max(60),
  })
  .refine(({ queues, handSize }) => handSize <= queues, {
    path: ['handSize'],
    error: 'must be at most queues',
  });

export const checkHand: RowCheck = (row) => {
  const { flowSchema, distinguisher, queues, handSize } = partOf(row, 'input', handInput);
  const dealt = handOf(flowSchema, distinguisher, queues, handSize);
  return differences(row.observed, { hand: dealt.toSorted((a, b) => a - b), dealt });
};

const seatsInput = z.object({
  ...serverFields,
  demand: z.record(
    z.string(),
    z.object({ highWatermark: z.number().nonnegative(), smoothed: z.number().nonnegative() }),
  ),
});

export const checkSeats: RowCheck = (row) => {
  const input = partOf(row, 'input', seatsInput);
  const config = flowSetup(row.kubernetes, input).server.flowControl;
  const demand = new Map(Object.entries(input.demand));
  const limits = currentLimits(
    config,
    config.levels.map(({ name }) => demand.get(name) ?? { highWatermark: 0, smoothed: 0 }),
  );
  const levels = config.levels.map(({ name, nominal, lower, upper }, index) => [
    name,
    { nominal, lower, upper, current: limits[index] },
  ]);
  return differences(row.observed, { levels: Object.fromEntries(levels) });
};

const workInput = z.object({
  ...serverFields,
  ...requestFields,
  etcdWatchProgress: z.boolean(),
  stored: z.object({ count: whole, averageBytes: z.number().nonnegative().nullish() }).nullable(),
  watchers: z.array(z.object({ url: requestFields.url, count: whole })),
});

export const checkWork: RowCheck = (row) => {
  const input = partOf(row, 'input', workInput);
  const observed = partOf(row, 'observed', z.looseObject({ additionalLatencyMs: z.number() }));
  const setup = flowSetup(row.kubernetes, input, input.etcdWatchProgress);
  const { flowControl: config, behavior } = setup.server;
  const request = parseRequest(input.method, input.url);
  const { attributes, options } = request;
  const flow = flowOf(config, attributes, { name: input.user, groups: input.groups });
  if (flow === null) throw new UnsupportedRow('the request bypasses flow control, so it has no estimate');
  const level = config.levels[flow.level];
  const { initialSeats, finalSeats, additionalLatency } = estimateWork(behavior, level, {
    ...options,
    objects: input.stored?.count ?? UNCOUNTED,
    objectBytes: input.stored?.averageBytes ?? 0,
    watchers: watchersOf(setup, request, input.watchers),
  });
  return differences(
    // The model keeps time in whole microseconds.
    {
      ...observed,
      additionalLatencyMs: Math.round(observed.additionalLatencyMs * MILLISECOND) / MILLISECOND,
    },
    {
      priorityLevel: level.name,
      initialSeats,
      finalSeats,
      additionalLatencyMs: additionalLatency / MILLISECOND,
    },
  );
};

/** Counted as the simulator counts them, with pods standing in for the request's resource. */
function watchersOf(
  setup: Setup,
  write: ParsedRequest,
  watches: z.infer<typeof workInput>['watchers'],
): number {
  const lab = new ModelLab(setup);
  const selectionOf = ({ attributes, pinnedNode }: ParsedRequest): Selection => {
    const { namespace = '', name = '' } = 'path' in attributes ? {} : attributes;
    const fieldSelector = `metadata.name=${name},spec.nodeName=${pinnedNode}`;
    return lab.world.catalog.selections[lab.selectionOf({ resource: 'pods', namespace, fieldSelector })];
  };
  return watches.reduce((sum, { url, count }) => {
    const watch = parseRequest('GET', url);
    const watchers = noWatchers();
    if (watch.options.resource === write.options.resource) addWatcher(watchers, selectionOf(watch), 0);
    return sum + count * interestedWatchers(watchers, selectionOf(write));
  }, 0);
}
