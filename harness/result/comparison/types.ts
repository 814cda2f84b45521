/** How a result differs from its baseline, in scenarios that were played on both. */
import { z } from 'zod';
import { LIKELIHOODS } from '../../../properties/scenarios/likelihood.ts';
import { breach, shape, text, whole } from '../fields.ts';

const severity = z.enum(['must', 'should', 'accepted']);
const likelihood = z.enum(LIKELIHOODS);

/** A scenario in which one side did worse than the other, and went on doing so with further seeds. */
const proof = shape({
  likelihood,
  /** The scenario and the violation, in words. */
  told: text,
  /** Where the other side held, the least with any seed. */
  measured: z.number(),
  unit: text,
  /** What the other side measured, unless it held. */
  other: z.number().optional(),
});

/** One side's record of one offender under one property. */
const record = shape({
  /** How many scenarios it failed, the likeliest of them, and the worst. */
  scenarios: whole,
  likelihood,
  worst: breach.extend({ reason: text }),
  proofs: z.array(proof),
});

const offence = shape({
  property: text,
  offender: text,
  severity,
  now: record.optional(),
  before: record.optional(),
});

const change = shape({
  /** Either a property, or a figure of the drill with its values, where null is never. */
  property: text.optional(),
  outcome: text.optional(),
  before: z.number().nullable().optional(),
  now: z.number().nullable().optional(),
  clients: z.array(text),
  severity,
  summary: text,
  evidence: text.optional(),
});

export const comparison = shape({
  /** False when a run that could have shown a regression did not finish. */
  complete: z.boolean(),
  /** Beyond those of the two results. */
  runs: whole,
  worse: z.array(change),
  better: z.array(change),
  /** What the changes of properties follow from, so that shards can be merged. */
  offences: z.array(offence),
});

export type Comparison = z.infer<typeof comparison>;
export type Change = z.infer<typeof change>;
export type Offence = z.infer<typeof offence>;
export type OffenceRecord = z.infer<typeof record>;
export type Proof = z.infer<typeof proof>;

/** A figure has clearly grown when it is this many times what it was. */
export const CLEAR_GROWTH = 1.25;
