/** Records client-go's reflector under each fault of the earlier traces, against the reference server of its release. */
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  LINGER,
  lengthOf,
  mustLift,
  summaryOf,
} from '../../harness/fidelity/conformance/client-trace-summary.ts';
import { hits, tracedVersion, type Seen } from '../../harness/fidelity/conformance/client-trace-proxy.ts';
import {
  GO_PATIENCE,
  readTraceRow,
  type InjectedFault,
  type Outcome,
} from '../../harness/fidelity/conformance/client-trace-row.ts';
import { readRows } from '../../harness/fidelity/conformance/recordings.ts';
import { lineOf } from '../../harness/fidelity/conformance/row.ts';
import { packageFile } from '../../harness/io/package-root.ts';
import {
  finishedAt,
  isOpenWatch,
  now,
  type Asked,
  type Exchange,
} from '../../harness/lab/controller/proxy/exchange.ts';
import { startProxy } from '../../harness/lab/controller/proxy/proxy.ts';
import type { Injection } from '../../harness/lab/controller/proxy/relay.ts';
import { ADMIN } from '../../harness/lab/servers/credentials.ts';
import { withLab, type Lab } from '../../harness/lab/servers/lab.ts';
import { waitUntil } from '../../harness/lab/servers/waiting.ts';
import { MILLISECOND, SECOND, type Micros } from '../../model/kernel/units.ts';

const NODES = '/api/v1/nodes';
/** The reflector takes a watch that ends within a second for a failure. */
const HEALTHY_AGE_MS = 3_000;
const STAGGER_MS = 1_000;
const FAR_FUTURE = '999999999999';

const [release = '1.37', ...only] = process.argv.slice(2);
const assets = packageFile(`.servers/${release}/bin`);
const informer = path.join(assets, 'informer');

function verbOf({ verb, watchList, continues }: Asked): string {
  return watchList ? 'watch-list' : continues ? 'page' : `${verb}`;
}

function injectionOf({ status, retryAfter, errorEvent, rewrite }: InjectedFault): Injection {
  if (status !== undefined) return { status, retryAfter };
  if (rewrite === 'future') return { query: { resourceVersion: FAR_FUTURE, limit: null } };
  return { errorEvent: errorEvent ?? (rewrite === 'expired' ? 410 : 0) };
}

function seenOf(exchange: Exchange, began: Micros, hit: boolean): Seen {
  const { at, asked, answer, end } = exchange;
  const secondsAt = (time: Micros): number => (time - began) / SECOND;
  return {
    at: secondsAt(at),
    verb: verbOf(asked),
    resourceVersion: tracedVersion(asked.resourceVersion),
    limit: asked.limit || undefined,
    status: answer?.status ?? 0,
    retryAfter: answer?.retryAfter || undefined,
    errorEvent: end?.how === 'error' ? end.status : undefined,
    hit,
    answeredAt: secondsAt(finishedAt(exchange) ?? at),
  };
}

/** Each trace has a proxy, and nodes with a label of its own, so that all can share one server. */
async function record(lab: Lab, fault: InjectedFault): Promise<Outcome> {
  const { name } = fault;
  const addNode = (suffix: string): Promise<unknown> =>
    lab.admin.json(NODES, {
      method: 'POST',
      body: { metadata: { name: `${name}-${suffix}`, labels: { name } } },
    });
  await addNode('a');
  await addNode('b');
  const proxy = await startProxy(lab.endpoint(ADMIN), lab.apiServer.tls);
  lab.workspace.connections.push(proxy);
  const kubeconfig = path.join(lab.workspace.folder, `${name}.kubeconfig`);
  writeFileSync(kubeconfig, proxy.kubeconfig);

  const hit = new Set<Asked>();
  let phase: 'before' | 'fault' | 'lifted' = fault.from === 'start' ? 'fault' : 'before';
  let [began, requests, expiredThrough, hotLoop] = [now(), 0, 0, false];
  const exchanges = proxy.record((asked) => {
    if (phase === 'before') return null;
    const verb = verbOf(asked);
    const expired = verb === 'watch' && asked.resourceVersion > 0 && asked.resourceVersion <= expiredThrough;
    const isHit = phase === 'fault' && hits(fault, verb, asked.resourceVersion);
    if (expired || isHit) hit.add(asked);
    const due = phase === 'fault' && mustLift(fault, ++requests, hit.size);
    if (due) [phase, hotLoop] = ['lifted', due === 'hot-loop'];
    return isHit ? injectionOf(fault) : expired ? { errorEvent: 410 } : null;
  });
  if (fault.refuse && fault.from === 'start') proxy.close();
  const child = lab.workspace.spawn(name, informer, [kubeconfig, `name=${name}`]);
  const view = (): string =>
    readFileSync(child.logFile, 'utf8')
      .match(/^view .*/gm)
      ?.at(-1) ?? '';

  if (fault.from === 'steady') {
    await child.awaitStart(() => view().includes(`${name}-b`));
    await sleep(HEALTHY_AGE_MS);
    proxy.mute(() => true);
    if (fault.expire) expiredThrough = await lab.etcd.revision();
    if (fault.expire) await addNode('c');
    if (fault.deleteInGap) await lab.admin.json(`${NODES}/${name}-a`, { method: 'DELETE' });
    [began, phase] = [now(), 'fault'];
    if (fault.refuse) proxy.close();
    else if (fault.cut !== undefined && fault.cut !== 'none')
      proxy.cut(fault.cut === 'close' ? 'closed' : fault.cut, () => true);
  } else if (!fault.refuse) {
    await child.awaitStart(() => exchanges.length > 0);
    began = exchanges[0].at;
  }
  await waitUntil(() => phase === 'lifted', (began + lengthOf(fault) - now()) / MILLISECOND);
  phase = 'lifted';
  const liftedAt = (now() - began) / SECOND;
  await proxy.reopen();
  await addNode('last');

  const openWatches = (): number => exchanges.filter(isOpenWatch).length;
  const noticedDelete = (): boolean => !view().includes(`${name}-a`);
  const caughtUp = (): boolean =>
    view().includes(`${name}-last`) && noticedDelete() === Boolean(fault.deleteInGap);
  await waitUntil(() => caughtUp() && openWatches() > 0, GO_PATIENCE / MILLISECOND, 250);
  await sleep(LINGER / MILLISECOND);
  child.checkRunning();
  const seen = exchanges.filter(({ at }) => at >= began).map((one) => seenOf(one, began, hit.has(one.asked)));
  const outcome = {
    ...summaryOf(seen, fault, { liftedAt, hotLoop, exited: false, openWatches: openWatches() }),
    converged: caughtUp(),
    noticedDelete: fault.deleteInGap && noticedDelete(),
  };
  await child.stop();
  return outcome;
}

/** To hundredths of a second, and without what only the summary needs. */
function asWritten(outcome: Outcome): unknown {
  return JSON.parse(JSON.stringify(outcome), (key, value: unknown) => {
    if (key === 'hit' || key === 'answeredAt') return undefined;
    return typeof value === 'number' ? Math.round(value * 100) / 100 : value;
  });
}

execFileSync('bash', [packageFile('reference/go.sh'), 'build', release, assets, 'informer'], {
  stdio: 'inherit',
});
const earlier = (await readRows([packageFile('recordings/client-traces.jsonl')])).map(readTraceRow);
// A streaming list has no pages.
const faults = new Map(
  earlier
    .filter(({ program, fault }) => program.http2 && !program.leads && fault.on !== 'page')
    .filter(({ fault }) => only.length === 0 || only.includes(fault.name))
    .map(({ fault }) => [fault.name, fault]),
);
await withLab({ assets }, async (lab) => {
  const version = lab.kubernetesVersion;
  const rows = [...faults.values()].map(async (fault, index) => {
    await sleep(index * STAGGER_MS);
    const input = { client: 'client-go-informer', version, fault };
    const observed = asWritten(await record(lab, fault));
    return lineOf({ kind: 'client-trace', kubernetes: lab.recordedVersion, input, observed });
  });
  process.stdout.write((await Promise.all(rows)).join(''));
});
