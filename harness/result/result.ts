/** The one result that every command prints and every report is made from. Users store it. */
import { z } from 'zod';
import type { EvidenceLevel } from '../../model/versions.ts';
import { LIKELIHOODS } from '../../properties/scenarios/likelihood.ts';
import type { Scenario } from '../config/cluster/scenario-file.ts';
import type { ComparedFigure } from './calibration.ts';
import type { Comparison } from './comparison/types.ts';
import { amount, breach, shape, text, texts, whole } from './fields.ts';
import { drilled, overRanges, unit, type CostError, type Limit, type Range } from './headroom.ts';
import { outcomes, type Outcomes } from './outcomes.ts';
import { story, timeline, type Story, type Timeline } from './story/types.ts';

export interface Result {
  apiVersion: 'stampede/v1';
  kind: 'Result';
  command: 'check' | 'replay' | 'drill' | 'capacity' | 'test-controller' | 'audit' | 'report';
  /** The name of the cluster, or of whatever else was judged. */
  name: string;
  kubernetesVersion: string;
  /** With `--upgrade-to`: the release that the cluster has now. */
  upgradedFrom?: string;
  seed: number;
  stampedeVersion: string;
  evidence: EvidenceLevel | 'live';
  /** False when a run was interrupted or cut short, or a shard is missing. `notes` says which. */
  complete: boolean;
  /** The defaults that the verdicts rest on, as `field: value`. */
  assumed: string[];
  /** The flags, gates and objects that bear on recovery and are not modeled. */
  unmodeled?: string[];
  notes?: string[];
  /** The first run in which the simulator broke one of its own invariants, and where it was saved. */
  brokenRun?: { scenario: Scenario; file?: string };
  /** Of a drill, or of the one that opens a search. */
  outcomes?: Outcomes;
  /** For a cluster with `measured`: the model's steady state beside those figures. */
  calibration?: ComparedFigure[];
  verdicts: Verdict[];
  actions?: Actions;
  /** The cluster's ranges, and those around the defaults that a verdict turns on. */
  ranges?: Range[];
  /** Of `capacity`: the edges, the shares by which the model's costs may be off, and every drill. */
  limits?: Limit[];
  costError?: CostError;
  sweeps?: Sweep[];
  stats: Stats;
  /** `--strict`, `--property` and `--fail-on`, when they were given: reports fail what the exit status fails. */
  demands?: { strict?: boolean; named?: readonly string[]; failOn?: 'worse' };
  /** Tells searches apart when they are merged: a digest of the cluster, `--exhaustive`, `--runs` and `--time`. */
  search?: { cluster: string; exhaustive?: number; runs?: number; seconds?: number };
  /** The faults that the cluster file's `commands` kept out of a search. */
  leftOut?: string[];
  /** The part of a search that this result covers, counting from 1. */
  shard?: { index: number; count: number };
  /** For a single run, such as a replay or a drill: what happened. */
  story?: Story;
  timeline?: Timeline;
  /** For a live drill: the model's timeline for the same drill. */
  prediction?: Timeline;
  /** And the model's verdicts on it. They have no effect on the exit status. */
  predictedVerdicts?: Verdict[];
  /** The result of `--against`, and how this one differs from it. */
  baseline?: Result;
  comparison?: Comparison;
  /** For a merged report of several releases or clusters: each one's own result. */
  parts?: Result[];
}

// A report only saves a scenario again. `replay` checks the rest, against the releases that it knows.
export const scenario = shape({
  apiVersion: z.literal('stampede/v1'),
  kind: z.literal('Scenario'),
  cluster: shape({}),
  seed: z.number(),
  commands: z.array(shape({ type: text })),
}) as unknown as z.ZodType<Scenario>;

const counterexample = shape({
  /** Where it was saved; absent when nothing was written. */
  file: text.optional(),
  /** How many commands it has. */
  commands: whole,
  /** The number of the first failing run, counting from 0. */
  run: whole.optional(),
  /** What the property measured in it. */
  breach: breach.optional(),
  scenario,
  story,
  timeline: timeline.optional(),
});

/** A change to the cluster that was tried against a violation. */
const remedy = shape({
  title: text,
  /** The change to the cluster file, as a unified diff. */
  change: text,
  outcome: z.enum(['worked', 'did-not-work', 'broke-another']),
  /** The figure that the property measures, on the counterexample without and with the change. */
  before: text,
  after: text,
  /** The runs that were searched with the change. */
  runs: whole,
  /** Properties that are violated only with it. A `must` property among them makes it `broke-another`. */
  broke: texts.optional(),
});

/** Changes that were tried together, and cleared these findings in their counterexamples and, but for `remaining`, the fixed set. */
export const actions = shape({
  steps: z.array(
    shape({ title: text, effects: z.array(shape({ property: text, before: text, after: text })) }),
  ),
  /** All of them, as one unified diff. */
  change: text,
  runs: whole,
  /** `should` properties that are violated only with them. */
  broke: texts.optional(),
  /** Those of the findings that other scenarios still show with them, and how likely the likeliest of those is. */
  remaining: z.array(shape({ property: text, likelihood: z.enum(LIKELIHOODS) })).optional(),
  outcomes: outcomes.optional(),
});

/** The drills along one field, by value. The one just past a limit has its scenario, and where that was saved. */
export const sweep = shape({
  field: text,
  unit,
  points: z.array(drilled.extend({ scenario: scenario.optional(), file: text.optional() })),
});

export const verdict = shape({
  property: text,
  severity: z.enum(['must', 'should']),
  status: z.enum(['held', 'violated', 'not-exercised']),
  /** The number of runs at full size that reached the property's situation. */
  exercised: whole,
  /** Every client at fault. */
  offenders: texts,
  reason: text,
  /** The reason that the cluster file gives, when it accepts every violation. */
  accepted: text.optional(),
  /** The largest share of the budget that any such run used, and what that budget counts. */
  budgetUsed: amount.optional(),
  unit: text.optional(),
  /** For a property that makes several promises: those that broke. */
  checks: texts.optional(),
  /** For a violation in the model: what it takes, whose it is, and the violated property that brings it about. */
  likelihood: z.enum(LIKELIHOODS).optional(),
  owner: z.enum(['configuration', 'client', 'kubernetes']).optional(),
  cause: text.optional(),
  /** When Kubernetes owns it: the entry on the page of upstream faults. */
  upstream: shape({ name: text, wayOut: text }).optional(),
  /** The worst violation in any run. A shrunk one only just crosses its budget. */
  worst: breach.extend({ reason: text }).optional(),
  /** How it fares over the cluster's ranges, or near an assumed default. */
  range: overRanges.optional(),
  /** Situations that the property looks out for and no run reached. */
  unreached: texts.optional(),
  /** The violation on the cluster as it is, and beside it the smallest case that explains it. */
  fullSize: counterexample.optional(),
  counterexample: counterexample.optional(),
  advice: z.array(remedy).optional(),
  /** For a real controller or log: the evidence line by line, the usual mend, and how to try again. */
  details: shape({ lines: texts, mend: text.optional(), retry: text.optional() }).optional(),
});

export type Actions = z.infer<typeof actions>;
export type Sweep = z.infer<typeof sweep>;
export type Verdict = z.infer<typeof verdict>;
export type Status = Verdict['status'];
export type Counterexample = z.infer<typeof counterexample>;
export type Remedy = z.infer<typeof remedy>;

export interface Stats {
  /** The runs that finished. */
  runs: number;
  fullSizeRuns?: number;
  /** Those of the fixed set, which are all at full size. */
  fixedRuns?: number;
  /** Runs that stopped at the bound on events or were lost with a worker. They never count as held. */
  unfinishedRuns?: number;
  /** Beyond the others: those made at other values of the `ranges`. */
  rangeRuns?: number;
  events: number;
  simulatedSeconds: number;
  wallSeconds: number;
}
