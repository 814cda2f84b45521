/** An episode of flow control on a real server. Each request gets one node, and runs until the tap lets it read. */
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ApfStep } from '../conformance/apf-episode.ts';
import { UnsupportedRow } from '../conformance/row.ts';
import type { Answer } from '../../lab/servers/client.ts';
import { keyPrefix } from '../../lab/servers/etcd-calls.ts';
import { metricsOf } from '../../lab/servers/introspection.ts';
import type { Lab } from '../../lab/servers/lab.ts';
import type { Undo } from '../../lab/servers/tap.ts';
import { waitUntil } from '../../lab/servers/waiting.ts';
import { flowObjectsOf, type RealFlow } from './real-flow.ts';

const ONE_NODE = /^\/api\/v1\/nodes\/[^/?]+(?=\?|$)/;
const LEVELS_DUMP = '/debug/api_priority_and_fairness/dump_priority_levels';
const SETTLES_WITHIN_MS = 10_000;

interface Sent {
  readonly name: string;
  readonly key: string;
  readonly release: Undo;
  readonly hangUp: AbortController;
  readonly ended: Promise<unknown>;
  answer?: Answer;
}

/** The row's `observed`. Its levels are new, so nothing is left in them of an earlier episode. */
export async function playQueuing(
  lab: Lab,
  flow: RealFlow,
  objects: readonly unknown[],
  steps: readonly ApfStep[],
): Promise<object> {
  const known = flowObjectsOf(objects);
  const levels = known.flatMap(({ kind, metadata }) => (kind === 'FlowSchema' ? [] : (metadata?.name ?? [])));
  await flow.configure(known);
  const episode = new RealQueuing(lab, levels);
  try {
    return await episode.play(steps);
  } finally {
    episode.close();
    await flow.configure([]);
  }
}

class RealQueuing {
  private readonly sent: Sent[] = [];
  private readonly looks: object[] = [];
  private readonly firstCall: number;

  constructor(
    private readonly lab: Lab,
    private readonly levels: readonly string[],
  ) {
    this.firstCall = lab.etcd.tap.calls.length;
  }

  async play(steps: readonly ApfStep[]): Promise<object> {
    const before = await this.refusals();
    const impossible: number[] = [];
    for (const [index, step] of steps.entries()) if (!(await this.take(step))) impossible.push(index);
    const reasons = [...(await this.refusals())]
      .map(([reason, count]) => [reason, count - (before.get(reason) ?? 0)] as const)
      .filter(([, count]) => count > 0);
    const headers = this.rejected().map(({ answer }) => answer?.retryAfter);
    return {
      impossibleSteps: impossible.length > 0 ? impossible : undefined,
      looks: this.looks,
      started: this.started().map(({ name }) => name),
      rejected: this.rejected().map(({ name }) => name),
      retryAfter: headers.filter((value, index) => value !== headers[index - 1]),
      reasons: Object.fromEntries(reasons),
    };
  }

  close(): void {
    for (const { hangUp, release } of this.sent) {
      hangUp.abort();
      release();
    }
  }

  /** Says whether the request that it names was there to be ended. */
  private async take(step: ApfStep): Promise<boolean> {
    if (step.op === 'finish') return this.end(this.executing(), step.id, ({ release }) => release());
    if (step.op === 'cancel') return this.end(this.waiting(), step.id, ({ hangUp }) => hangUp.abort());
    if (step.op === 'send')
      for (let number = 1; number <= step.count; number++) await this.send(step, number);
    if (step.op === 'wait') await sleep(step.ms);
    if (step.op === 'look') await this.look();
    while (step.op === 'drain' && this.executing().length > 0) {
      await sleep(step.ms);
      await this.take({ op: 'finish', id: this.executing()[0].name });
    }
    return true;
  }

  private async send(step: ApfStep & { op: 'send' }, number: number): Promise<void> {
    const { lab } = this;
    if (step.method !== 'GET' || !ONE_NODE.test(step.url) || step.instant)
      throw new UnsupportedRow('the lab can keep only a get of one node running');
    const node = randomUUID();
    const key = `${keyPrefix('nodes')}${node}`;
    const release = lab.etcd.tap.holdRead(key);
    const hangUp = new AbortController();
    const { headers } = lab.endpoint({ name: step.user, groups: step.groups });
    const ended = lab.admin
      .request(step.url.replace(ONE_NODE, `/api/v1/nodes/${node}`), { headers, signal: hangUp.signal })
      .then((answer) => (sent.answer = answer));
    const sent: Sent = { name: `${step.id}${number}`, key, release, hangUp, ended };
    this.sent.push(sent);
    await Promise.all([this.settle(), sleep(step.everyMs)]);
  }

  private async end(among: readonly Sent[], name: string, how: (sent: Sent) => void): Promise<boolean> {
    const sent = among.find((one) => one.name === name);
    if (sent === undefined) return false;
    how(sent);
    await sent.ended;
    await this.settle();
    return true;
  }

  private async look(): Promise<void> {
    await this.settle();
    const seats = await metricsOf(this.lab, 'apiserver_flowcontrol_current_executing_seats');
    this.looks.push({
      executing: this.executing().length,
      seatsInUse: seats.filter(this.isOurs).reduce((sum, { value }) => sum + value, 0),
      waiting: this.waiting().length,
      rejected: this.rejected().length,
    });
  }

  /** Until the server counts as many running and waiting requests as the tap and the client do. */
  private async settle(): Promise<void> {
    const agrees = async (): Promise<boolean> => {
      const [heading, ...rows] = (await this.lab.admin.request(LEVELS_DUMP)).body
        .split('\n')
        .map((row) => row.split(',').map((cell) => cell.trim()));
      const total = (column: string): number =>
        rows
          .filter(([level]) => this.levels.includes(level))
          .reduce((sum, row) => sum + Number(row[heading.indexOf(column)]), 0);
      return (
        total('WaitingRequests') === this.waiting().length &&
        total('ExecutingRequests') === this.executing().length
      );
    };
    if (!(await waitUntil(agrees, SETTLES_WITHIN_MS)))
      throw new UnsupportedRow("a request is in none of the row's own levels");
  }

  private async refusals(): Promise<Map<string, number>> {
    const counts = new Map<string, number>();
    const samples = await metricsOf(this.lab, 'apiserver_flowcontrol_rejected_requests_total');
    for (const { labels, value } of samples.filter(this.isOurs)) {
      const reason = labels.get('reason') ?? '';
      counts.set(reason, (counts.get(reason) ?? 0) + value);
    }
    return counts;
  }

  private readonly isOurs = ({ labels }: { labels: ReadonlyMap<string, string> }): boolean =>
    this.levels.includes(labels.get('priority_level') ?? '');

  private started(): Sent[] {
    const calls = this.lab.etcd.tap.calls.slice(this.firstCall);
    return calls.flatMap((call) => this.sent.filter(({ key }) => key === call.key));
  }

  private executing(): Sent[] {
    return this.started().filter(({ answer }) => answer === undefined);
  }

  private waiting(): Sent[] {
    const started = this.started();
    return this.sent.filter((sent) => sent.answer === undefined && !started.includes(sent));
  }

  private rejected(): Sent[] {
    return this.sent.filter(({ answer }) => answer?.status === 429);
  }
}
