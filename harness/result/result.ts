/** The one result that every command prints and every report is made from. Users store it. */
import type { Severity } from '../../properties/property.ts';
import type { Scenario } from '../config/cluster/scenario-file.ts';
import type { Story, Timeline } from './story/types.ts';

export type Status = 'held' | 'violated' | 'not-exercised';

export interface Result {
  apiVersion: 'stampede/v1';
  kind: 'Result';
  command: 'check' | 'replay' | 'drill' | 'test-controller' | 'audit' | 'report';
  /** The name of the cluster, or of whatever else was judged. */
  name: string;
  kubernetesVersion: string;
  seed: number;
  stampedeVersion: string;
  evidence: 'recorded' | 'source' | 'live';
  /** False when a run was interrupted or cut short, or a shard is missing. `notes` says which. */
  complete: boolean;
  /** The defaults that the verdicts rest on, as `field: value`. */
  assumed: string[];
  notes?: string[];
  /** The first run in which the simulator broke one of its own invariants, and where it was saved. */
  brokenRun?: { scenario: Scenario; file?: string };
  verdicts: Verdict[];
  stats: Stats;
  /** `--strict` and `--property`, when they were given: reports fail what the exit status fails. */
  demands?: { strict?: boolean; named?: readonly string[] };
  /** Tells searches apart when they are merged: a digest of the cluster, `--exhaustive`, `--runs` and `--time`. */
  search?: { cluster: string; exhaustive?: number; runs?: number; seconds?: number };
  /** The part of a search that this result covers, counting from 1. */
  shard?: { index: number; count: number };
  /** For a single run, such as a replay or a drill: what happened. */
  story?: Story;
  timeline?: Timeline;
  /** For a live drill: the model's timeline for the same drill. */
  prediction?: Timeline;
  /** And the model's verdicts on it. They have no effect on the exit status. */
  predictedVerdicts?: Verdict[];
  /** The result of `--against`. It has no effect on the exit status. */
  baseline?: Result;
  /** For a merged report of several releases or clusters: each one's own result. */
  parts?: Result[];
}

export interface Verdict {
  property: string;
  severity: Severity;
  status: Status;
  /** The number of runs that reached the property's situation. */
  exercised: number;
  /** Every client at fault. */
  offenders: string[];
  reason: string;
  /** The reason that the cluster file gives, when it accepts every violation. */
  accepted?: string;
  /** The largest share of the budget that any run used: above 1 is a violation. */
  budgetUsed?: number;
  /** The worst violation in any run. A shrunk one only just crosses its budget. */
  worst?: { measured: number; budget: number; unit: string; reason: string };
  /** Situations that the property looks out for and no run reached. */
  unreached?: string[];
  counterexample?: Counterexample;
  advice?: Remedy[];
  /** For a real controller or log: the evidence line by line, the usual mend, and how to try again. */
  details?: { lines: string[]; mend?: string; retry?: string };
}

export interface Counterexample {
  /** Where it was saved; absent when nothing was written. */
  file?: string;
  /** How many commands it has. */
  commands: number;
  /** The number of the first failing run, counting from 0. */
  run?: number;
  scenario: Scenario;
  story: Story;
  timeline?: Timeline;
}

/** A change to the cluster that was tried against a violation. */
export interface Remedy {
  title: string;
  /** The change to the cluster file, as a unified diff. */
  change: string;
  outcome: 'worked' | 'did-not-work' | 'broke-another';
  /** The figure that the property measures, on the counterexample without and with the change. */
  before: string;
  after: string;
  /** The runs that were searched with the change. */
  runs: number;
  /** Properties that are violated only with it. A `must` property among them makes it `broke-another`. */
  broke?: string[];
}

export interface Stats {
  /** The runs that finished. */
  runs: number;
  fullSizeRuns?: number;
  /** Runs that stopped at the bound on events or were lost with a worker. They never count as held. */
  unfinishedRuns?: number;
  events: number;
  simulatedSeconds: number;
  wallSeconds: number;
}
