/** What a routine restart comes to, in the few figures that a change is signed on. */
import { z } from 'zod';
import type { Command } from '../../model/commands.ts';
import { MIB } from '../../model/kernel/units.ts';
import { peakOf } from '../../text/plot-data.ts';
import { amount, shape, text, whole } from './fields.ts';
import { usage, type Timeline } from './story/types.ts';

export const outcomes = shape({
  /** The servers were restarted one at a time. */
  isRolling: z.literal(true).optional(),
  /** While no apiserver was ready. */
  apiAwaySeconds: amount,
  /** From the start of the restart until every client had caught up; null when some never did. */
  caughtUpSeconds: amount.nullable(),
  /** Of the apiserver that used most. */
  peakMemoryBytes: amount,
  memoryLimitBytes: amount,
  usage: usage.optional(),
  clients: z.array(
    shape({
      client: text,
      requests: whole,
      throttled: whole,
      exits: whole,
      waitSeconds: amount.optional(),
      longestWaitSeconds: amount.optional(),
    }),
  ),
});

export type Outcomes = z.infer<typeof outcomes>;

export function outcomesOf(timeline: Timeline, commands: readonly Command[]): Outcomes {
  const { charts, spans, clients, healedAt = 0, convergedAfter } = timeline;
  const memory = charts.find(({ id }) => id === 'memory');
  const readings = memory?.series.flatMap(({ values }) => values) ?? [];
  const began = spans.at(0)?.from ?? 0;
  return {
    ...(commands.some((each) => 'servers' in each && each.servers === 'rolling') && { isRolling: true }),
    apiAwaySeconds: secondsAway(timeline),
    caughtUpSeconds: convergedAfter === undefined ? null : Math.round(healedAt + convergedAfter - began),
    peakMemoryBytes: Math.round(peakOf(readings) * MIB),
    memoryLimitBytes: Math.round((memory?.budget?.value ?? 0) * MIB),
    ...(timeline.usage && { usage: timeline.usage }),
    clients: clients.map(({ client, requests, throttled, exits, waitSeconds, longestWaitSeconds }) => ({
      client,
      requests,
      throttled,
      exits,
      ...(waitSeconds !== undefined && { waitSeconds: Number(waitSeconds.toFixed(3)), longestWaitSeconds }),
    })),
  };
}

function secondsAway({ charts, points, stepSeconds }: Timeline): number {
  const lanes = charts.find(({ id }) => id === 'servers');
  if (!lanes?.states) return 0;
  const notReady = lanes.states.indexOf('not ready');
  const isAway = (point: number): boolean =>
    lanes.series.every(({ values }) => (values[point] ?? 0) >= notReady);
  return Array.from({ length: points }, (_, point) => point).filter(isAway).length * stepSeconds;
}
