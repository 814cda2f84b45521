/** Generated cache episodes. They follow from the seed and the model alone, so a run can be played again. */
import fc from 'fast-check';
import { gatesOf, parseRelease } from '../../../model/versions.ts';
import { ModelEpisode } from '../conformance/cache-episode.ts';
import { selectorField, type CacheServer, type Selector } from '../conformance/cache-lab.ts';
import { cacheStep, type EpisodeMode, type WrittenStep } from '../conformance/cache-steps.ts';
import { commands, extend, pick, type Commands } from './commands.ts';

const LEAST_COMPARED = 24;
/** Older watches are left alone: when their periodic bookmark comes depends on the machine's speed. */
const POLLED_FOR_STEPS = 12;
/** Snapshots are trimmed at some time within 15 s of a published compaction. */
const COMPACTION_NOTICED_SECONDS = 18;

class Plan {
  readonly steps: WrittenStep[] = [];
  readonly versions: string[] = [];
  readonly tokens: { label: string; selector: Selector }[] = [];
  readonly cached: boolean;
  readonly snapshots: boolean;
  compared = 0;
  created = 0;
  held = false;
  stalled = false;
  private readonly model: ModelEpisode;

  constructor(
    settings: CacheServer & EpisodeMode,
    public restarts: number,
  ) {
    const release = parseRelease(settings.kubernetes);
    this.model = new ModelEpisode(settings);
    this.cached = settings.cached;
    this.snapshots =
      settings.cached &&
      release !== undefined &&
      gatesOf(release, settings.featureGates).ListFromCacheSnapshot;
  }

  add(...steps: WrittenStep[]): void {
    for (const step of steps) {
      this.steps.push(step);
      if (this.model.take(cacheStep.parse(step)) !== null) this.compared++;
      const label = 'as' in step ? step.as : undefined;
      if (label === undefined || !this.model.knows(label)) continue;
      if (step.op === 'request') this.tokens.push({ label, selector: step.selector ?? 'none' });
      else this.versions.push(label);
    }
  }

  get label(): string {
    return `s${this.steps.length + 1}`;
  }

  get recentWatches(): string[] {
    return this.steps.slice(-POLLED_FOR_STEPS).flatMap((step) => (step.op === 'openWatch' ? [step.id] : []));
  }

  /** A number stands for one of the versions that earlier steps have made. */
  version(choice: string | number): string {
    if (typeof choice === 'string') return choice;
    return this.versions.length === 0 ? '0' : pick(this.versions, choice);
  }
}

const choice = fc.nat(999);
const rarely = fc.nat(3).map((drawn) => drawn === 0);
const version = fc.oneof(
  { weight: 5, arbitrary: fc.constant('unset') },
  { weight: 4, arbitrary: fc.constant('0') },
  { weight: 10, arbitrary: choice },
  { weight: 1, arbitrary: fc.constant('future') },
);
const selector = fc.constantFrom('none', ...selectorField.options);
const limit = fc.constantFrom(0, 0, 1, 2, 3, 500);

const nothing = fc.constant(null);

const write = commands(fc.integer({ min: 1, max: 4 }), (plan: Plan, count) => {
  plan.add({ op: 'write', count, as: plan.label });
  plan.created += count;
});
const change = commands(
  fc.tuple(fc.constantFrom('update', 'delete'), choice),
  (plan: Plan, [op, object]) => plan.add({ op, object: object % plan.created, as: plan.label }),
  (plan) => plan.created > 0,
);
const writeOther = commands(nothing, (plan: Plan) => plan.add({ op: 'writeOther', as: plan.label }));
const get = commands(fc.tuple(version, choice), (plan: Plan, [at, which]) => {
  const object = which % (plan.created + 1);
  plan.add({ op: 'request', verb: 'get', resourceVersion: plan.version(at), object });
});
const match = fc.constantFrom('unset', 'unset', 'unset', 'NotOlderThan', 'Exact');
const list = commands(fc.tuple(version, fc.record({ match, limit, selector })), (plan: Plan, [at, options]) =>
  plan.add({ op: 'request', verb: 'list', resourceVersion: plan.version(at), ...options, as: plan.label }),
);
const nextPage = commands(
  fc.tuple(choice, limit, rarely, version),
  (plan: Plan, [token, pageLimit, versioned, at]) => {
    const { label, ...same } = pick(plan.tokens, token);
    const page = {
      resourceVersion: versioned ? plan.version(at) : 'unset',
      continue: label,
      limit: pageLimit,
    };
    plan.add({ op: 'request', verb: 'list', ...page, ...same, as: plan.label });
  },
  (plan) => plan.tokens.length > 0,
);
const watchOptions = fc.record({ selector, bookmarks: fc.boolean(), sendInitialEvents: rarely });
const watch = commands(fc.tuple(version, watchOptions), (plan: Plan, [at, options]) =>
  plan.add({ op: 'openWatch', id: plan.label, resourceVersion: plan.version(at), ...options }),
);
const poll = commands(
  choice,
  (plan: Plan, which) => plan.add({ op: 'pollWatch', id: pick(plan.recentWatches, which) }),
  (plan) => plan.recentWatches.length > 0,
);
const compact = commands(fc.nat(7), (plan: Plan, drawn) => {
  plan.add({ op: 'compact', by: drawn === 0 ? 'apiserver' : 'etcd' });
  if (drawn === 0 && plan.snapshots) plan.add({ op: 'wait', seconds: COMPACTION_NOTICED_SECONDS });
});

const watchesEtcd = (plan: Readonly<Plan>): boolean => plan.cached && !plan.held;

/** Empties the cache by `steps`, and may keep it warming. */
function cool(plan: Plan, holds: boolean, ...steps: WrittenStep[]): void {
  if (holds) plan.add({ op: 'holdFill' });
  plan.add(...steps);
  plan.held = holds;
  plan.stalled = false;
}

const refill = commands(
  rarely,
  (plan: Plan, fills) => cool(plan, !fills, { op: 'compact', by: 'etcd' }, { op: 'cutFeed' }),
  watchesEtcd,
);
const restart = commands(
  rarely,
  (plan: Plan, fills) => {
    plan.restarts--;
    cool(plan, !fills && plan.cached, { op: 'restart' });
  },
  (plan) => plan.restarts > 0 && !plan.held,
);
const cut = commands(nothing, (plan: Plan) => cool(plan, false, { op: 'cutFeed' }), watchesEtcd);
const stall = commands(
  nothing,
  (plan: Plan) => {
    plan.add({ op: 'stallFeed' });
    plan.stalled = true;
  },
  (plan) => watchesEtcd(plan) && !plan.stalled,
);
const mend = commands(
  nothing,
  (plan: Plan) => {
    plan.add({ op: plan.held ? 'releaseFill' : 'resumeFeed' });
    plan.held = plan.stalled = false;
  },
  (plan) => plan.held || plan.stalled,
);

const COMMANDS: Commands<Plan> = [
  [9, write],
  [10, change],
  [3, writeOther],
  [8, get],
  [22, list],
  [8, nextPage],
  [12, watch],
  [9, poll],
  [3, compact],
  [3, refill],
  [8, restart],
  [1, cut],
  [2, stall],
  [8, mend],
];

/** It ends with a look at its latest watches, for any event that came late. */
export function generateEpisode(
  settings: CacheServer & EpisodeMode,
  seed: number,
  restarts: number,
): WrittenStep[] {
  const plan = new Plan(settings, restarts);
  for (const first of fc.sample(write, { seed, numRuns: 1, unbiased: true })) first.run(plan, undefined);
  extend(plan, COMMANDS, seed, () => plan.compared >= LEAST_COMPARED);
  for (const id of plan.recentWatches) plan.add({ op: 'pollWatch', id });
  return plan.steps;
}
