/** The model of API Priority and Fairness against rows recorded from real servers. */
import { z } from 'zod';
import { flowOf } from '../../../model/apf/classify.ts';
import { handOf } from '../../../model/apf/hand.ts';
import { parseRequest } from '../../../model/apf/request-url.ts';
import { currentLimits } from '../../../model/apf/seats.ts';
import { estimateWork, isInterested, UNCOUNTED } from '../../../model/apf/work.ts';
import { MILLISECOND } from '../../../model/kernel/units.ts';
import { checkEpisode } from './apf-episode.ts';
import { behaviorOfRow, configOfRow, partOf, requestFields, serverFields, whole } from './apf-input.ts';
import { checkValidation } from './apf-validation.ts';
import { differences, UnsupportedRow, type RowCheck } from './row.ts';

const anyFields = z.looseObject({});
export const classifyInput = z.object({
  ...serverFields,
  ...requestFields,
  headersOnly: z.boolean().default(false),
});

const checkClassify: RowCheck = (row) => {
  const input = partOf(row, 'input', classifyInput);
  const observed = partOf(row, 'observed', anyFields);
  const config = configOfRow(row, input);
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

const checkHand: RowCheck = (row) => {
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

const checkSeats: RowCheck = (row) => {
  const input = partOf(row, 'input', seatsInput);
  const config = configOfRow(row, input);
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

const checkWork: RowCheck = (row) => {
  const input = partOf(row, 'input', workInput);
  const observed = partOf(row, 'observed', z.looseObject({ additionalLatencyMs: z.number() }));
  const config = configOfRow(row, input);
  const { attributes, options } = parseRequest(input.method, input.url);
  const flow = flowOf(config, attributes, { name: input.user, groups: input.groups });
  if (flow === null) throw new UnsupportedRow('the request bypasses flow control, so it has no estimate');
  let watchers = 0;
  for (const { url, count } of input.watchers) {
    const watch = parseRequest('GET', url);
    if ('path' in attributes || 'path' in watch.attributes) continue;
    if (isInterested(watch.attributes, watch.pinnedNode, attributes)) watchers += count;
  }
  const level = config.levels[flow.level];
  const { initialSeats, finalSeats, additionalLatency } = estimateWork(
    behaviorOfRow(row, input, input.etcdWatchProgress),
    level,
    {
      ...options,
      objects: input.stored?.count ?? UNCOUNTED,
      objectBytes: input.stored?.averageBytes ?? 0,
      watchers,
    },
  );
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

export const APF_CHECKS: Record<string, RowCheck> = {
  'apf-classify': checkClassify,
  'apf-hand': checkHand,
  'apf-seats': checkSeats,
  'apf-work': checkWork,
  'apf-validation': checkValidation,
  'apf-episode': checkEpisode,
};
