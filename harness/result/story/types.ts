/** What happened in one run, for people to read. All times are seconds from the start of the run. */

export interface Story {
  /** The fleet in words: "12 nodes, 3 apiservers, Kubernetes 1.30". */
  cast: string;
  steps: StoryStep[];
}

export interface StoryStep {
  at: number;
  /** What was done, what followed, or which budget broke. */
  role: 'command' | 'consequence' | 'violation';
  text: string;
  /** For a command: the state that it changed, as "apiserver 0: ready → down". */
  changes?: string[];
}

export interface Timeline {
  /** Point n of every series covers the `stepSeconds` from n × `stepSeconds`. At most 640 points. */
  stepSeconds: number;
  points: number;
  charts: Chart[];
  /** Faults, and any second wave of retries, to draw behind every chart. */
  spans: { from: number; to: number; label: string; role: 'fault' | 'second-wave' }[];
  /** The apiservers' recovery log: down, up, each cache warm, ready. */
  recovery: { at: number; server: number; text: string }[];
  /** One row for each group of clients. */
  clients: ClientOutcome[];
  healedAt?: number;
  /** Seconds from healing until every client had caught up; absent when some never did. */
  convergedAfter?: number;
  /** The seconds that they had for it. */
  convergeWithin?: number;
}

export interface Chart {
  /** The same in every timeline, so that two runs can share a scale. */
  id: string;
  title: string;
  unit: string;
  section: 'recovery' | 'etcd' | 'requests' | 'retries' | 'seats' | 'memory';
  series: { name: string; values: (number | null)[] }[];
  /** Present when each value is an index into these states, which run from best to worst. */
  states?: string[];
  /** A limit to draw across it. */
  budget?: { value: number; label: string };
}

export interface ClientOutcome {
  client: string;
  requests: number;
  /** Answers of 429. */
  throttled: number;
  /** Informers' requests that followed a failure. */
  retries: number;
  relists: number;
  exits: number;
  informers: number;
  /** Informers that ended up running, watching and holding what etcd holds; null when unknown. */
  converged: number | null;
}
