/**
 * An episode of flow control on the model. Its requests take the simulator's own way to their seats.
 * There the lab keeps them running, as the recorder did, until a step ends them.
 */
import { z } from 'zod';
import { parseRequest } from '../../../model/apf/request-url.ts';
import { widthOf } from '../../../model/apf/work.ts';
import { answer } from '../../../model/apiserver/answers.ts';
import { ROUND_TRIP } from '../../../model/apiserver/costs.ts';
import { workOf } from '../../../model/apiserver/seats.ts';
import { MILLISECOND } from '../../../model/kernel/units.ts';
import {
  VERBS,
  type ApiRequest,
  type Reply,
  type RequestOptions,
  type Verb,
} from '../../../model/protocol.ts';
import type { ResourceSetup, Setup } from '../../../model/setup.ts';
import type { TimerKind } from '../../../model/world.ts';
import { parseDuration } from '../../io/quantities.ts';
import { flowSetup, requestFields, serverFields, whole } from './apf-input.ts';
import { ModelLab, type Asker } from './model-lab.ts';
import { differences, partOf, UnsupportedRow, type RowCheck } from './row.ts';

const pause = z.number().nonnegative().max(3_600_000);
const send = z
  .object({
    op: z.literal('send'),
    id: z.string(),
    count: whole.max(10_000),
    ...requestFields,
    seats: whole,
    everyMs: pause.default(0),
    instant: z.boolean().default(false),
  })
  .transform((step) => ({ ...step, ...requestOf(step) }));
export const apfEpisodeInput = z.object({
  ...serverFields,
  steps: z.array(
    z.discriminatedUnion('op', [
      send,
      z.object({ op: z.enum(['finish', 'cancel']), id: z.string() }),
      z.object({ op: z.enum(['wait', 'drain']), ms: pause }),
      z.object({ op: z.literal('look') }),
    ]),
  ),
});
export type ApfStep = z.infer<typeof apfEpisodeInput>['steps'][number];
/** As a row spells it, without the defaults. */
export type WrittenApfStep = z.input<typeof apfEpisodeInput>['steps'][number];

interface ApfOutcome {
  readonly impossibleSteps?: number[];
  readonly looks: object[];
  readonly started: string[];
  readonly rejected: string[];
  readonly retryAfter: (number | undefined)[];
  readonly reasons?: Record<string, number>;
}

/** The timers that carry on or end a request that has its seats. */
const HANDLING: readonly TimerKind[] = [
  'request-resumes',
  'revision-read',
  'freshness-timeout',
  'range-read',
  'write-commits',
  'answer-ready',
  'deadline',
];
/** An exact list of this much is charged one seat, whether a release counts objects or bytes. */
const ONE_SEAT_OF = { objects: 50, objectBytes: 2000 };

export const checkApfEpisode: RowCheck = (row) =>
  differences(row.observed, playApfEpisode(row.kubernetes, row.input));

export function playApfEpisode(kubernetes: string, input: unknown): ApfOutcome {
  const { steps, ...server } = partOf({ input }, 'input', apfEpisodeInput);
  const episode = new ApfEpisode(withResources(flowSetup(kubernetes, server), steps));
  return episode.observed(steps.map((step) => episode.take(step)));
}

interface Sending {
  readonly verb: Verb;
  readonly target: Asker;
  readonly options: RequestOptions;
  /** The resource that it asks for. */
  readonly stored: Partial<ResourceSetup>;
}

/** A row gives a request's width, not what is stored. So a wide one lists a collection that is that large. */
function requestOf({ method, url, seats }: { method: string; url: string; seats: number }): Sending {
  const { attributes, options: parsed, query } = parseRequest(method, url);
  const verb = VERBS.find((known) => known === attributes.verb);
  if ('path' in attributes || verb === undefined)
    throw new UnsupportedRow(`no client of the model sends ${method} ${url}`);
  const { apiGroup: group, resource: plural, namespace, subresource } = attributes;
  const stored = {
    name: `${plural}.${group} ${namespace} ${seats}`,
    group,
    plural,
    namespaces: namespace === '' ? 0 : 1,
    objects: seats > 1 ? seats * ONE_SEAT_OF.objects : 0,
    objectBytes: ONE_SEAT_OF.objectBytes,
  };
  const options: RequestOptions = {
    timeout: verb === 'watch' ? 0 : (parseDuration(query.get('timeout')) ?? 0),
    ...(seats > 1 ? { resourceVersion: 1, match: 'Exact' } : { resourceVersion: parsed.resourceVersion }),
  };
  return { verb, stored, target: { resource: stored.name, namespace, subresource }, options };
}

function withResources(setup: Setup, steps: readonly ApfStep[]): Setup {
  const stored = new Map(
    steps.flatMap((step) => (step.op === 'send' ? [[step.stored.name, step.stored]] : [])),
  );
  const added = [...stored.values()].map((own): ResourceSetup => ({
    ...setup.resources[0],
    cached: true,
    ...own,
  }));
  // The estimator of 1.30 sees no objects, so no collection would make a list wide there.
  const { behavior } = setup.server;
  const release = { ...behavior.release, estimatorSeesObjects: true };
  const server = { ...setup.server, behavior: { ...behavior, release } };
  return { ...setup, server, resources: [...setup.resources, ...added] };
}

/** A step's outcome is whether the request that it names was there to be ended. */
class ApfEpisode {
  private readonly lab: ModelLab;
  /** By the request's id. */
  private readonly sent: { name: string; instant: boolean; request: ApiRequest; refusal?: Reply }[] = [];
  /** By name, in the order started. */
  private readonly executing = new Map<string, ApiRequest>();
  private readonly started: string[] = [];
  private readonly reasons: Record<string, number> = {};
  private readonly looks: object[] = [];

  constructor(setup: Setup) {
    this.lab = new ModelLab(setup);
    this.lab.hold(({ kind }) => HANDLING.includes(kind));
  }

  take(step: ApfStep): boolean {
    if (step.op === 'finish') return this.finish(step.id);
    if (step.op === 'cancel') return this.cancel(step.id);
    if (step.op === 'send') for (let number = 1; number <= step.count; number++) this.send(step, number);
    if (step.op === 'wait') this.wait(step.ms * MILLISECOND);
    if (step.op === 'drain') this.drain(step.ms);
    if (step.op === 'look') this.look();
    return true;
  }

  observed(outcomes: boolean[]): ApfOutcome {
    const rejected = this.rejected();
    const headers = rejected.map(({ refusal }) => refusal?.retryAfter);
    const impossible = [...outcomes.keys()].filter((index) => !outcomes[index]);
    return {
      impossibleSteps: impossible.length > 0 ? impossible : undefined,
      looks: this.looks,
      started: this.started,
      rejected: rejected.map(({ name }) => name),
      retryAfter: headers.filter((value, index) => value !== headers[index - 1]),
      reasons: this.lab.world.setup.server.flowControl.enabled ? this.reasons : undefined,
    };
  }

  private send(step: z.infer<typeof send>, number: number): void {
    const { lab } = this;
    const { id, user, groups, target, verb, options, seats, instant, everyMs } = step;
    const request = lab.send({ ...target, user, groups }, verb, options);
    this.sent.push({ name: `${id}${number}`, instant, request });
    const exchange = lab.exchangeOf(request);
    if (
      exchange?.flow &&
      seats > 1 &&
      widthOf(workOf(lab.world, lab.server, exchange, exchange.flow)) !== seats
    ) {
      throw new UnsupportedRow(`the model cannot make ${step.method} ${step.url} ${seats} seats wide`);
    }
    this.follow();
    // Only a request that did not start at once has an arrival, and is reported.
    if (exchange?.arrival === null) this.start(request);
    this.wait(everyMs * MILLISECOND);
  }

  private start(request: ApiRequest): void {
    const { name } = this.sent[request.id];
    this.started.push(name);
    this.executing.set(name, request);
  }

  private finish(name: string): boolean {
    const request = this.executing.get(name);
    const exchange = request && this.lab.exchangeOf(request);
    if (!exchange) return false;
    this.executing.delete(name);
    answer(this.lab.world, exchange, { status: 200 });
    this.wait(0);
    return true;
  }

  private cancel(name: string): boolean {
    const request = this.sent.find((one) => one.name === name)?.request;
    if (request === undefined || this.lab.exchangeOf(request)?.stage !== 'queued') return false;
    this.lab.world.outbox.push({ kind: 'hang-up', request });
    this.wait(0);
    return true;
  }

  private drain(milliseconds: number): void {
    // A map's iterator also visits what is added meanwhile.
    for (const name of this.executing.keys()) {
      this.wait(milliseconds * MILLISECOND);
      this.finish(name);
    }
  }

  private wait(length: number): void {
    this.lab.wait(0);
    this.lab.waitUntil(() => {
      this.follow();
      return false;
    }, Math.round(length));
  }

  /** Takes in what the lab has seen since the last call, and ends the instant requests that have started. */
  private follow(): void {
    for (const seen of this.lab.world.observations.splice(0)) {
      if (seen.kind === 'response' && seen.status === 429) this.sent[seen.request.id].refusal = seen;
      if (seen.kind !== 'seat-wait') continue;
      // The server's label for a request that was given up is that of a time-out.
      const label = seen.outcome === 'abandoned' ? 'time-out' : seen.outcome;
      if (label === 'started') this.start(seen.request);
      else this.reasons[label] = (this.reasons[label] ?? 0) + 1;
    }
    for (const [name, { id }] of this.executing) if (this.sent[id].instant) this.finish(name);
  }

  private look(): void {
    const { levels, enabled } = this.lab.world.setup.server.flowControl;
    const limited = this.lab.server.limiter.levels.filter(({ index }) => levels[index].type !== 'exempt');
    const total = (gauge: 'seatsInUse' | 'waiting'): number =>
      limited.reduce((sum, level) => sum + level[gauge], 0);
    this.looks.push({
      rejected: this.rejected().length,
      executing: this.executing.size,
      seatsInUse: enabled ? total('seatsInUse') : undefined,
      waiting: total('waiting'),
    });
  }

  /** Once the refusals that are on their way have arrived. */
  private rejected(): typeof this.sent {
    this.wait(ROUND_TRIP);
    return this.sent.filter(({ refusal }) => refusal !== undefined);
  }
}
