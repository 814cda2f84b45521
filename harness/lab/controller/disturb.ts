/** How each kind of fault is imposed, with the changes that are made while it lasts. */
import { SECOND, seconds, type Micros } from '../../../model/kernel/units.ts';
import { keyPrefix } from '../servers/etcd-calls.ts';
import { NO_FAULT, RETRY_AFTER_SECONDS, type Fault } from './faults.ts';
import { comebacksOf } from './hot-loops.ts';
import { Injector } from './injector.ts';
import { leaseDuration, renewalsIn } from './leases.ts';
import { hasEarlyWrite } from './loops.ts';
import { isRead, now, type Exchange } from './proxy/exchange.ts';
import type { Cut } from './proxy/relay.ts';
import { REST, type Stage } from './stage.ts';
import type { Episode } from './steps.ts';

/** `no-start`: it failed before the fault could reach it. */
export type Reach = 'met' | 'not-met' | 'no-start';

interface UnderWay extends Episode {
  readonly stage: Stage;
  readonly injector: Injector;
  /** Whether a refusal is worth drawing out for `terminal-errors-stop`. */
  readonly judgesPace: () => boolean;
}

const ASKS_AGAIN_WITHIN = 15 * SECOND;
const WRITES_WITHIN = 3 * SECOND;
const MOST_KILLS = 8;
const MOST_REOPENINGS = 20;
/** kube-apiserver's own start-up reads these from the cache, and dies if that takes a minute. */
const NEEDED_TO_START =
  /^(services|endpoints|namespaces|configmaps|ipaddresses|servicecidrs|priorityclasses|leases)(\.\w+\.k8s\.io)?$|\.(rbac\.authorization|flowcontrol\.apiserver)\.k8s\.io$/;
/** A release whose own informers need warm caches could never turn ready while their fills are held. */
const LONGEST_HELD_FILL_MS = 30_000;

const WAYS: Record<Fault['begins'], (underWay: UnderWay) => Promise<Reach>> = {
  start: fromTheStart,
  closed: (underWay) => cutWatches(underWay, 'closed'),
  reset: (underWay) => cutWatches(underWay, 'reset'),
  'stream-reset': (underWay) => cutWatches(underWay, 'stream-reset'),
  rest: hitWrites,
  lag: lagWatches,
  hang,
  'closed-port': closePort,
  restart: restartServer,
  kill,
  'kill-at-write': killAtWrites,
  failover,
};

/** Runs the fault to its end. Unless it begins with a process, the controller is healthy and at rest. */
export async function disturb(stage: Stage, episode: Episode, judgesPace: () => boolean): Promise<Reach> {
  const { fault, changes } = episode;
  if (fault === NO_FAULT) {
    for (const change of changes) {
      await stage.change([change]);
      await stage.rest();
    }
    return 'met';
  }
  const injector = new Injector(fault, stage.survey.informers);
  stage.injectors.set(injector, now());
  stage.note(`the fault begins: ${fault.description}`);
  const reach = await WAYS[fault.begins]({ ...episode, stage, injector, judgesPace });
  injector.active = false;
  if (fault.seconds > 0 && stage.controller.process.exit === null) stage.note('the fault ends');
  return reach;
}

async function runItsCourse({ stage, fault, injector, judgesPace }: UnderWay): Promise<void> {
  if (!injector.wasMet) return;
  const untilSlowed = (): boolean => judgesPace() && fault.bearsOn.includes('terminal-errors-stop');
  await stage.controller.until(() => injector.hasRunItsCourse(now(), untilSlowed()), Infinity);
}

/** A busy machine may hold a write up, so one that is known to come is waited for. */
async function meetWrites({ stage, changes, injector }: UnderWay): Promise<void> {
  const { bench, controller, survey } = stage;
  const isSure = changes.some(({ verb }) => verb === 'create') && survey.answers.some(injector.wouldHit);
  await stage.change(changes);
  await controller.until(() => injector.wasMet, isSure ? bench.test.startTimeout : WRITES_WITHIN);
}

async function fromTheStart(underWay: UnderWay): Promise<Reach> {
  const { stage, fault, changes, injector } = underWay;
  const { bench, controller } = stage;
  injector.active = true;
  await controller.start();
  const started = await controller.until(
    () => injector.wasMet || stage.isHealthy(),
    2 * bench.test.startTimeout,
  );
  // A write that answers a new change is no retry, so changes wait where they are not needed.
  const changesWait = injector.wasMet;
  if (!changesWait && !started) return 'no-start';
  if (!changesWait) await (fault.hits === 'writes' ? meetWrites(underWay) : stage.change(changes));
  await runItsCourse(underWay);
  // A fault that hits each informer once has to reach those that start later.
  if (fault.seconds === 0) await controller.until(() => stage.isHealthy(), ASKS_AGAIN_WITHIN);
  injector.active = false;
  if (fault.hits === 'writes')
    await controller.until(() => !hasEarlyWrite(controller.exchanges), seconds(2 * RETRY_AFTER_SECONDS + 1));
  if (changesWait) await stage.change(changes);
  return injector.wasMet ? 'met' : 'not-met';
}

async function cutWatches(underWay: UnderWay, how: Cut): Promise<Reach> {
  const { stage, fault, changes, injector } = underWay;
  const { bench, controller } = stage;
  const { proxy } = controller.process;
  proxy.mute(injector.aimsAt);
  await stage.change(changes);
  if (fault.expires) injector.expiredBelow = (await bench.lab.etcd.revision()) + 1;
  injector.active = true;
  proxy.cut(how, injector.aimsAt);
  if (fault.seconds === 0) return 'met';
  await controller.until(() => injector.wasMet, ASKS_AGAIN_WITHIN);
  await runItsCourse(underWay);
  return 'met';
}

async function hitWrites(underWay: UnderWay): Promise<Reach> {
  const { stage, fault, injector } = underWay;
  injector.active = true;
  await meetWrites(underWay);
  await (fault.seconds === 0 ? stage.rest(2 * REST) : runItsCourse(underWay));
  injector.active = false;
  // No conflict is without a newer version, so a controller may rightly wait for its event.
  if (fault.contested) await stage.touch(injector.struck);
  return injector.wasMet ? 'met' : 'not-met';
}

/** Its other watches go on, so that it reconciles again before it has seen its own children. */
async function lagWatches({ stage, fault, changes, injector }: UnderWay): Promise<Reach> {
  const { controller, survey } = stage;
  const created = survey.written.filter(({ verb }) => verb === 'create').map(({ resource }) => resource);
  const watchesSome = survey.informers.some(({ asked }) => created.includes(asked.resource));
  const release = controller.process.proxy.mute(
    (asked) => injector.aimsAt(asked) && (!watchesSome || created.includes(asked.resource)),
  );
  await stage.change(changes);
  await controller.until(() => false, seconds(fault.seconds));
  // A slow controller has to get as far as its second reconcile.
  await stage.rest(2 * REST);
  release();
  return 'met';
}

/** The proxy cannot drop packets, so TCP keepalive would never find the silence, and the test has to end it. */
async function hang({ stage, fault, changes, injector }: UnderWay): Promise<Reach> {
  const { controller } = stage;
  const { proxy } = controller.process;
  injector.active = true;
  proxy.mute(injector.aimsAt);
  await stage.change(changes);
  await controller.until(() => false, seconds(fault.seconds));
  injector.active = false;
  proxy.cut('reset', () => true);
  return 'met';
}

/** Again and again, until it is clear how fast each loop tries. */
async function closePort({ stage, fault, changes }: UnderWay): Promise<Reach> {
  const { bench, controller, survey, reopenings } = stage;
  const { proxy } = controller.process;
  for (let pending = changes; ; pending = []) {
    proxy.close();
    await stage.change(pending);
    await bench.pause(seconds(fault.seconds - 0.5 + Math.random()));
    await proxy.reopen();
    controller.serverBackAt = now();
    reopenings.push(controller.serverBackAt);
    stage.note('the port opens');
    if (!(await controller.until(() => stage.isHealthy(), bench.test.convergeWithin))) return 'met';
    const seen = {
      exchanges: controller.exchanges,
      informers: survey.informers,
      reopenings,
      stalls: bench.stalls.since(reopenings[0]),
    };
    const paces = comebacksOf(seen).map(({ pace }) => pace);
    if (paces.includes('hot') || !paces.includes('unknown') || reopenings.length >= MOST_REOPENINGS)
      return 'met';
  }
}

async function restartServer({ stage, fault, changes, injector }: UnderWay): Promise<Reach> {
  const { bench, controller, survey } = stage;
  const { lab } = bench;
  const { proxy } = controller.process;
  proxy.mute(injector.aimsAt);
  await stage.change(changes);
  const cold = survey.informers.filter(({ asked }) => !NEEDED_TO_START.test(asked.resource));
  const holds = cold.flatMap(({ asked }) =>
    [true, false].map((custom) => lab.etcd.tap.holdFill(keyPrefix(asked.resource, { custom }))),
  );
  const release = (): void => holds.forEach((undo) => undo());
  const timer = setTimeout(release, LONGEST_HELD_FILL_MS);
  try {
    proxy.close();
    await lab.apiServer.restart();
    clearTimeout(timer);
    await proxy.reopen();
    const backAt = (controller.serverBackAt = now());
    // A slow restart lengthens its backoff, or costs it its lease. Neither may spare it the cold caches.
    const isAwaited = ({ at, asked }: Exchange): boolean =>
      at >= backAt && isRead(asked) && cold.some((informer) => informer.asked.subject === asked.subject);
    const metAt = (): Micros =>
      cold.length === 0 ? backAt : (controller.exchangesOf().find(isAwaited)?.at ?? Infinity);
    await controller.until(() => now() >= metAt() + seconds(fault.seconds), bench.test.convergeWithin);
  } finally {
    clearTimeout(timer);
    release();
  }
  return 'met';
}

async function kill({ stage, changes }: UnderWay): Promise<Reach> {
  await stage.controller.stop();
  await stage.change(changes);
  await stage.controller.start();
  stage.note('it is started again');
  return 'met';
}

async function killAtWrites(underWay: UnderWay): Promise<Reach> {
  const { stage, injector } = underWay;
  const { bench, controller } = stage;
  const hasCommitted = (): boolean => controller.exchangesOf().some(({ withheld }) => withheld);
  injector.active = true;
  await meetWrites(underWay);
  for (let kills = 1; kills <= MOST_KILLS; kills++) {
    await controller.until(
      () => hasCommitted() || (stage.isHealthy() && stage.isAtRest()),
      2 * bench.test.startTimeout,
    );
    if (!hasCommitted()) break;
    stage.note('it is killed, and started again');
    await controller.stop();
    injector.active = kills < MOST_KILLS;
    await controller.start();
  }
  return injector.wasMet ? 'met' : 'not-met';
}

async function failover({ stage, changes }: UnderWay): Promise<Reach> {
  const { controller, survey } = stage;
  const failedOver = survey.leads && (await controller.failOver());
  await stage.change(changes);
  if (!failedOver) return 'not-met';
  const lease = leaseDuration(renewalsIn(controller.exchanges).at(-1));
  await controller.until(() => renewalsIn(controller.exchangesOf()).length > 0, lease);
  return 'met';
}
