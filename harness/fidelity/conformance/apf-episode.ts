/** Plays a recorded episode through the limiter, keeping the timers that a server would keep. */
import { z } from 'zod';
import { flowOf, type Flow } from '../../../model/apf/classify.ts';
import type { FlowControlConfig } from '../../../model/apf/config.ts';
import * as apf from '../../../model/apf/limiter.ts';
import { parseRequest } from '../../../model/apf/request-url.ts';
import { ONE_SEAT } from '../../../model/apf/work.ts';
import { emptyAgenda, schedule, takeDue, type Clock } from '../../../model/kernel/agenda.ts';
import { MILLISECOND, type Micros } from '../../../model/kernel/units.ts';
import { parseDuration } from '../../io/quantities.ts';
import { configOfRow, partOf, requestFields, serverFields, whole } from './apf-input.ts';
import { differences, type Difference, type RowCheck } from './row.ts';

const pause = z.number().nonnegative().max(3_600_000);
const send = z.object({
  op: z.literal('send'),
  id: z.string(),
  count: whole.max(10_000),
  ...requestFields,
  seats: whole,
  everyMs: pause.default(0),
  instant: z.boolean().default(false),
});
const episodeInput = z.object({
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
type Step = z.infer<typeof episodeInput>['steps'][number];

interface Sent {
  readonly name: string;
  readonly flow: Flow | null;
  readonly instant: boolean;
  /** Set once it has been answered 429. */
  retryAfter?: number;
}

export const checkEpisode: RowCheck = (row) => {
  const input = partOf(row, 'input', episodeInput);
  const episode = new Episode(configOfRow(row, input), input.flags['request-timeout']);
  const impossible = input.steps.flatMap((step, index): Difference[] =>
    episode.play(step)
      ? []
      : [{ field: `steps[${index}]`, expected: step, observed: 'no such request at that point' }],
  );
  return [...impossible, ...differences(row.observed, episode.outcome())];
};

class Episode {
  private readonly clock: Clock<'adjust' | 'time-out'> = { now: 0, agenda: emptyAgenda() };
  private readonly limiter: apf.Limiter;
  private readonly sent: Sent[] = [];
  /** By name, in the order started. One that bypassed the limiter has no grant. */
  private readonly executing = new Map<string, apf.Grant | null>();
  private readonly started: string[] = [];
  private readonly reasons: Record<string, number> = {};
  private readonly looks: object[] = [];

  constructor(
    private readonly config: FlowControlConfig,
    private readonly requestTimeout: Micros,
  ) {
    this.limiter = apf.createLimiter(config, 0);
    schedule(this.clock, apf.ADJUSTMENT_PERIOD, 'adjust', 0, 0);
  }

  /** False when the step names a request that, in the model, is not executing or waiting as it needs. */
  play(step: Step): boolean {
    switch (step.op) {
      case 'finish':
        return this.finish(step.id);
      case 'cancel':
        return this.withdraw(this.sent.findIndex(({ name }) => name === step.id)) !== undefined;
      case 'send':
        for (let number = 1; number <= step.count; number++) this.send(`${step.id}${number}`, step);
        return true;
      case 'wait':
        this.wait(step.ms);
        return true;
      case 'drain':
        // A map's iterator also visits what is added meanwhile.
        for (const name of this.executing.keys()) {
          this.wait(step.ms);
          this.finish(name);
        }
        return true;
      case 'look':
        this.look();
        return true;
    }
  }

  outcome(): object {
    const rejected = this.rejected();
    return {
      looks: this.looks,
      started: this.started,
      rejected: rejected.map(({ name }) => name),
      retryAfter: rejected
        .map((one) => one.retryAfter)
        .filter((value, index, all) => value !== all[index - 1]),
      reasons: this.config.enabled ? this.reasons : undefined,
    };
  }

  private send(
    name: string,
    { method, url, user, groups, seats, instant, everyMs }: z.infer<typeof send>,
  ): void {
    const { attributes, query } = parseRequest(method, url);
    const flow = flowOf(this.config, attributes, { name: user, groups });
    const id = this.sent.push({ name, flow, instant }) - 1;
    if (flow === null) {
      this.start(id, null);
    } else {
      const work = { ...ONE_SEAT, initialSeats: Math.max(1, seats) };
      const admission = apf.admit(this.limiter, this.config, this.clock.now, id, flow, work);
      if (admission !== 'accepted') this.sent[id].retryAfter = this.refuse(flow, admission);
      const ownTimeout = attributes.verb === 'watch' ? 0 : (parseDuration(query.get('timeout')) ?? 0);
      schedule(this.clock, apf.waitLimit(this.requestTimeout, ownTimeout), 'time-out', id, 0);
      this.startGranted();
    }
    this.wait(everyMs);
  }

  private start(id: number, grant: apf.Grant | null): void {
    const { name, instant } = this.sent[id];
    this.started.push(name);
    this.executing.set(name, grant);
    if (instant) this.finish(name);
  }

  private startGranted(): void {
    for (let grant; (grant = this.limiter.started.shift());) this.start(grant.id, grant);
  }

  private finish(name: string): boolean {
    const grant = this.executing.get(name);
    if (!this.executing.delete(name)) return false;
    if (grant) apf.finish(this.limiter, this.config, this.clock.now, grant);
    this.startGranted();
    return true;
  }

  /** Returns the Retry-After for a request that was waiting. */
  private withdraw(id: number): number | undefined {
    const flow = this.sent[id]?.flow;
    const waited = flow && apf.withdraw(this.limiter, this.config, this.clock.now, id, flow);
    return waited ? this.refuse(flow, 'time-out') : undefined;
  }

  private refuse(flow: Flow, reason: string): number {
    this.reasons[reason] = (this.reasons[reason] ?? 0) + 1;
    return apf.retryAfter(this.limiter, this.config, this.clock.now, flow.level);
  }

  private wait(milliseconds: number): void {
    const until = this.clock.now + Math.round(milliseconds * MILLISECOND);
    for (let timer; (timer = takeDue(this.clock, until));) {
      if (timer.kind === 'time-out') {
        this.sent[timer.id].retryAfter ??= this.withdraw(timer.id);
      } else {
        apf.adjustLimits(this.limiter, this.config, this.clock.now);
        schedule(this.clock, apf.ADJUSTMENT_PERIOD, 'adjust', 0, 0);
        this.startGranted();
      }
    }
    this.clock.now = until;
  }

  private look(): void {
    const limited = this.limiter.levels.filter(({ index }) => this.config.levels[index].type !== 'exempt');
    const total = (gauge: 'seatsInUse' | 'waiting'): number =>
      limited.reduce((sum, level) => sum + level[gauge], 0);
    this.looks.push({
      executing: this.executing.size,
      seatsInUse: this.config.enabled ? total('seatsInUse') : undefined,
      waiting: total('waiting'),
      rejected: this.rejected().length,
    });
  }

  private rejected(): Sent[] {
    return this.sent.filter(({ retryAfter }) => retryAfter !== undefined);
  }
}
