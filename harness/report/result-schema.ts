/**
 * A saved result. Users keep these, so v1 must always open. Fields that a later version added are
 * kept as they are, and no report shows them.
 */
import { z } from 'zod';
import { EVIDENCE_LEVELS } from '../../model/versions.ts';
import { calibration } from '../result/calibration.ts';
import { comparison } from '../result/comparison/types.ts';
import { amount, text, texts, whole } from '../result/fields.ts';
import { costError, limit, range } from '../result/headroom.ts';
import { outcomes } from '../result/outcomes.ts';
import { actions, scenario, sweep, verdict, type Result } from '../result/result.ts';
import { story, timeline } from '../result/story/types.ts';
import { noteWithoutOutput, withoutPrograms } from './redact-programs.ts';
import { redactedScenario, redactedVerdict } from './redact-stored.ts';

const MOST_SHARDS = 999_999;

const single = z.looseObject({
  apiVersion: z.literal('stampede/v1'),
  kind: z.literal('Result'),
  command: z.enum(['check', 'replay', 'drill', 'capacity', 'test-controller', 'audit', 'report']),
  name: text,
  kubernetesVersion: text,
  upgradedFrom: text.optional(),
  seed: z.number(),
  stampedeVersion: text,
  evidence: z.enum([...EVIDENCE_LEVELS, 'live']),
  complete: z.boolean(),
  assumed: texts,
  unmodeled: texts.optional(),
  leftOut: texts.optional(),
  notes: z.array(text.transform(noteWithoutOutput)).optional(),
  brokenRun: z
    .looseObject({ scenario: scenario.transform(redactedScenario), file: text.optional() })
    .optional(),
  verdicts: z.array(verdict.transform(redactedVerdict).transform(withoutPrograms)),
  outcomes: outcomes.optional(),
  calibration: calibration.optional(),
  actions: actions.optional(),
  ranges: z.array(range).optional(),
  limits: z.array(limit).optional(),
  costError: costError.optional(),
  sweeps: z.array(sweep).optional(),
  stats: z.looseObject({
    runs: whole,
    fullSizeRuns: whole.optional(),
    fixedRuns: whole.optional(),
    unfinishedRuns: whole.optional(),
    rangeRuns: whole.optional(),
    events: amount,
    simulatedSeconds: amount,
    wallSeconds: amount,
  }),
  demands: z
    .looseObject({
      strict: z.boolean().optional(),
      named: texts.optional(),
      failOn: z.literal('worse').optional(),
    })
    .optional(),
  search: z
    .looseObject({
      cluster: text,
      exhaustive: whole.optional(),
      runs: whole.optional(),
      seconds: amount.optional(),
    })
    .optional(),
  shard: z
    .looseObject({ index: z.int().min(1), count: z.int().min(1).max(MOST_SHARDS) })
    .refine(({ index, count }) => index <= count, 'its index is above its count')
    .optional(),
  story: story.optional(),
  timeline: timeline.optional(),
  prediction: timeline.optional(),
  predictedVerdicts: z.array(verdict.transform(redactedVerdict)).optional(),
  baseline: z.undefined('a baseline cannot have one').optional(),
  parts: z.undefined('only the outermost result can have parts').optional(),
});

const compared = single.extend({ baseline: single.optional(), comparison: comparison.optional() });

export const resultSchema: z.ZodType<Result> = compared.extend({
  parts: z.array(compared).min(1).optional(),
});
