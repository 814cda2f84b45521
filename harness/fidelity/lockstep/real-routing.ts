/** `cache-routing` rows on a real server. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { z } from 'zod';
import { MILLISECOND } from '../../../model/kernel/units.ts';
import { UNSET } from '../../../model/protocol.ts';
import { EPISODE_SELECTORS } from '../conformance/cache-objects.ts';
import { BLOCKED, FIRST_PAGE, WATCHED_FOR, type routingInput } from '../conformance/cache-routing.ts';
import { FIRST_VERSIONS } from '../conformance/cache-steps.ts';
import { UnsupportedRow } from '../conformance/row.ts';
import { isSuccess, type Answer, type List } from '../../lab/servers/client.ts';
import type { Lab } from '../../lab/servers/lab.ts';
import { objectEvents, soFar } from './real-watch.ts';
import type { Stage } from './session.ts';
import { Subject, versionOf } from './subject.ts';

type Input = z.infer<typeof routingInput>;

/** Each lane has a namespace, by which the tap tells whose request read etcd. Most of a row's time is waiting. */
const LANES = 6;
const SELECTORS = { ...EPISODE_SELECTORS, label: { labelSelector: 'app=probe' } };

interface Lane {
  readonly subject: Subject;
  readonly tokens: Map<string, string | undefined>;
}

export async function routingStage(lab: Lab, { cache, objects }: Input): Promise<Stage<Input>> {
  const elsewhere = await Subject.open(lab);
  const lanes: Lane[] = [];
  while (lanes.length < LANES) {
    const subject = await Subject.open(lab);
    for (let object = 0; object < objects; object++) await subject.create(object);
    lanes.push({ subject, tokens: new Map() });
  }
  let written = 0;
  const write = async (age?: Input['continue']): Promise<number> => {
    const resourceVersion = versionOf(await elsewhere.create(written++));
    if (age === undefined) return resourceVersion;
    for (const { subject, tokens } of lanes) {
      const url = subject.url({ resourceVersion, resourceVersionMatch: 'Exact', limit: FIRST_PAGE });
      tokens.set(age, (await lab.admin.json<List>(url)).metadata.continue);
    }
    return resourceVersion;
  };
  const compacted = await write('compacted');
  await write();
  await elsewhere.compact('etcd');
  const old = await write('old');
  let recent = await write('recent');
  let current = recent;
  if (cache === 'warming') elsewhere.holdFill();
  await elsewhere.restart();
  if (cache === 'ready') {
    recent = await write('recent');
    current = await write();
    await elsewhere.awaitVersion(current);
  }
  const versions = { ...FIRST_VERSIONS, compacted, old, recent, current };
  return {
    lanes: lanes.map((lane) => (input) => send(lane, input, versions[input.resourceVersion])),
    close: () => elsewhere.releaseFill(),
  };
}

async function send({ subject, tokens }: Lane, input: Input, resourceVersion: number): Promise<object> {
  const token = tokens.get(input.continue);
  if (input.continue !== 'unset' && !token) throw new UnsupportedRow('so few objects have no second page');
  const query = {
    resourceVersion,
    resourceVersionMatch: input.match,
    limit: input.limit,
    continue: token,
    sendInitialEvents: input.sendInitialEvents,
    allowWatchBookmarks: input.sendInitialEvents,
    ...SELECTORS[input.selector],
  };
  const sourceOf = subject.traceSource();
  const outcome = (answer: Answer, itemsOf: () => number | undefined, watchError?: number): object => {
    const served = isSuccess(answer) && watchError === undefined;
    const seen = { status: answer.status, retryAfter: answer.retryAfter > 0, source: sourceOf(served) };
    return { ...seen, watchError, items: served ? itemsOf() : undefined };
  };
  if (input.verb !== 'watch') {
    const answer = await subject.read(query, input.verb === 'get' ? 0 : undefined);
    return answer ? outcome(answer, () => (JSON.parse(answer.body) as Partial<List>).items?.length) : BLOCKED;
  }
  const watch = await subject.watch(query);
  const answer = watch.answered;
  if (answer?.status === 200) await Promise.race([watch.ended, sleep(WATCHED_FOR / MILLISECOND)]);
  const { watchError } = soFar(watch);
  watch.close();
  if (answer === undefined) return BLOCKED;
  const hearsOfProgress = input.etcdCapable && input.featureGates.ConsistentListFromCache !== false;
  if (watchError === 504 && resourceVersion === UNSET && !hearsOfProgress) {
    throw new UnsupportedRow('on this release it depends on whether another resource was written last');
  }
  return outcome(answer, () => objectEvents(watch).filter(({ type }) => type === 'ADDED').length, watchError);
}
