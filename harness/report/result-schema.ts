/**
 * A saved result. Users keep these, so v1 must always open. Fields that a later version added are
 * kept as they are, and no report shows them.
 */
import { z } from 'zod';
import type { Scenario } from '../config/cluster/scenario-file.ts';
import type { Counterexample, Remedy, Result, Verdict } from '../result/result.ts';
import type { Story, Timeline } from '../result/story/types.ts';
import { noteWithoutOutput, withoutPrograms } from './redact-programs.ts';
import { redactedScenario, redactedVerdict } from './redact-stored.ts';

const text = z.string();
const texts = z.array(text);
const amount = z.number().min(0);
const whole = z.int().min(0);

const story: z.ZodType<Story> = z.looseObject({
  cast: text,
  steps: z.array(
    z.looseObject({
      at: z.number(),
      role: z.enum(['command', 'consequence', 'violation']),
      text,
      changes: texts.optional(),
    }),
  ),
});

const timeline: z.ZodType<Timeline> = z.looseObject({
  stepSeconds: z.number().positive(),
  points: whole,
  charts: z.array(
    z.looseObject({
      id: text,
      title: text,
      unit: text,
      section: z.enum(['recovery', 'etcd', 'requests', 'retries', 'seats', 'memory']),
      states: texts.optional(),
      series: z.array(z.looseObject({ name: text, values: z.array(z.number().nullable()) })),
      budget: z.looseObject({ value: amount, label: text }).optional(),
    }),
  ),
  spans: z.array(
    z.looseObject({ from: z.number(), to: z.number(), label: text, role: z.enum(['fault', 'second-wave']) }),
  ),
  recovery: z.array(z.looseObject({ at: z.number(), server: z.int(), text })),
  clients: z.array(
    z.looseObject({
      client: text,
      requests: whole,
      throttled: whole,
      retries: whole,
      relists: whole,
      exits: whole,
      informers: whole,
      converged: whole.nullable(),
    }),
  ),
  healedAt: z.number().optional(),
  convergeWithin: amount.optional(),
  convergedAfter: z.number().optional(),
});

// A report only saves a scenario again. `replay` checks the rest, against the releases that it knows.
const scenario = z.looseObject({
  apiVersion: z.literal('stampede/v1'),
  kind: z.literal('Scenario'),
  cluster: z.looseObject({}),
  seed: z.number(),
  commands: z.array(z.looseObject({ type: text })),
}) as unknown as z.ZodType<Scenario>;

const counterexample: z.ZodType<Counterexample> = z.looseObject({
  file: text.optional(),
  commands: whole,
  run: whole.optional(),
  scenario,
  story,
  timeline: timeline.optional(),
});

const remedy: z.ZodType<Remedy> = z.looseObject({
  title: text,
  change: text,
  outcome: z.enum(['worked', 'did-not-work', 'broke-another']),
  before: text,
  after: text,
  runs: whole,
  broke: texts.optional(),
});

const verdict: z.ZodType<Verdict> = z.looseObject({
  property: text,
  severity: z.enum(['must', 'should']),
  status: z.enum(['held', 'violated', 'not-exercised']),
  exercised: whole,
  offenders: texts,
  reason: text,
  accepted: text.optional(),
  budgetUsed: amount.optional(),
  worst: z.looseObject({ measured: z.number(), budget: z.number(), unit: text, reason: text }).optional(),
  unreached: texts.optional(),
  counterexample: counterexample.optional(),
  advice: z.array(remedy).optional(),
  details: z.looseObject({ lines: texts, mend: text.optional(), retry: text.optional() }).optional(),
});

const MOST_SHARDS = 999_999;

const single = z.looseObject({
  apiVersion: z.literal('stampede/v1'),
  kind: z.literal('Result'),
  command: z.enum(['check', 'replay', 'drill', 'test-controller', 'audit', 'report']),
  name: text,
  kubernetesVersion: text,
  seed: z.number(),
  stampedeVersion: text,
  evidence: z.enum(['recorded', 'source', 'live']),
  complete: z.boolean(),
  assumed: texts,
  notes: z.array(text.transform(noteWithoutOutput)).optional(),
  brokenRun: z
    .looseObject({ scenario: scenario.transform(redactedScenario), file: text.optional() })
    .optional(),
  verdicts: z.array(verdict.transform(redactedVerdict).transform(withoutPrograms)),
  stats: z.looseObject({
    runs: whole,
    fullSizeRuns: whole.optional(),
    unfinishedRuns: whole.optional(),
    events: amount,
    simulatedSeconds: amount,
    wallSeconds: amount,
  }),
  demands: z.looseObject({ strict: z.boolean().optional(), named: texts.optional() }).optional(),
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

const compared = single.extend({ baseline: single.optional() });

export const resultSchema: z.ZodType<Result> = compared.extend({
  parts: z.array(compared).min(1).optional(),
});
