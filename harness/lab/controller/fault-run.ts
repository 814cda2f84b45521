/** One fault, tried on a process of its own, so that no backoff is carried over from the one before. */
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { MILLISECOND, SECOND, seconds, type Micros } from '../../../model/kernel/units.ts';
import { keyPrefix } from '../servers/etcd-calls.ts';
import type { Exit } from '../servers/workspace.ts';
import type { Bench } from './bench.ts';
import { Controller } from './controller.ts';
import type { Fault } from './faults.ts';
import { notWatching, type Informer } from './informers.ts';
import { Injector } from './injector.ts';
import { wasCutOffFromLease } from './leases.ts';
import { createProbes, type Probes } from './probes.ts';
import { now, type Exchange } from './proxy/exchange.ts';

export interface FaultRun {
  readonly fault: Fault;
  readonly informers: readonly Informer[];
  readonly exchanges: readonly Exchange[];
  readonly startedAt: Micros;
  readonly beganAt: Micros;
  readonly healedAt: Micros;
  readonly endedAt: Micros;
  /**
   * `not-met`: it sent no request that the fault applies to. `no-start`: it failed before the fault.
   * `undecided`: it was given too little time to come back. `excused`: it was right to exit.
   */
  readonly outcome:
    'converged' | 'exited' | 'stalled' | 'check-failed' | 'not-met' | 'no-start' | 'undecided' | 'excused';
  readonly exit: (Exit & { readonly at: Micros }) | null;
  /** The informers without a valid watch at the end. */
  readonly behind: readonly Informer[];
  /** The last lines from the controller, or from a check that failed. They are for the terminal alone. */
  readonly output: string;
}

/** What a run need not wait for, once another has shown a violation or nobody asks for the property. */
export interface Thoroughness {
  readonly convergence: boolean;
  readonly terminalPace: boolean;
}

/** Some libraries take a watch that ends within 2 s for a failure, which is another fault's business. */
const HEALTHY_AGE = 2200 * MILLISECOND;
const WRITE_WITHIN = 5 * SECOND;
const SHORT_PATIENCE = 15 * SECOND;
/** When the proxy itself stands still this long, a lease may be lost through no fault of its holder. */
const STALL_NANOSECONDS = 1e9;
/** kube-apiserver's own start-up reads these from the cache, and dies if that takes a minute. */
const NEEDED_TO_START =
  /^(services|endpoints|namespaces|configmaps|ipaddresses|servicecidrs|priorityclasses|leases)(\.\w+\.k8s\.io)?$|\.(rbac\.authorization|flowcontrol\.apiserver)\.k8s\.io$/;
/** A release whose own informers need warm caches could never turn ready while their fills are held. */
const LONGEST_HELD_FILL_MS = 30_000;

interface UnderWay {
  readonly bench: Bench;
  readonly fault: Fault;
  readonly informers: readonly Informer[];
  readonly injector: Injector;
  readonly probes: Probes;
  readonly controller: Controller;
}

let serial = 0;

export async function runFault(
  bench: Bench,
  informers: readonly Informer[],
  fault: Fault,
  thoroughness: Thoroughness,
): Promise<FaultRun> {
  await bench.warmCaches(informers.map(({ asked }) => asked));
  const probes = await createProbes(bench.lab.admin, informers, bench.applied, ++serial);
  const injector = new Injector(fault, informers);
  const startedAt = now();
  let beganAt = startedAt;
  injector.active = fault.begins === 'start';
  const controller: Controller = new Controller(bench, (asked) =>
    injector.intercept(asked, now(), () => exchanges.filter(({ at }) => at >= beganAt)),
  );
  const { child, exchanges } = controller;
  let exit: FaultRun['exit'] = null;
  void child.exited.then((how) => (exit = { ...how, at: now() }));
  const exitedAt = (): Micros => exit?.at ?? now();
  const underWay = { bench, fault, informers, injector, probes, controller };
  const ended = (outcome: FaultRun['outcome'], healedAt = now(), output = child.lastOutput(5)): FaultRun => ({
    ...{ fault, informers, startedAt, beganAt, healedAt, endedAt: now(), outcome, exit, output },
    exchanges: structuredClone(exchanges),
    behind: notWatching(informers, exchanges, now()),
  });

  const lag = monitorEventLoopDelay();
  lag.enable();
  try {
    if (!(await reachFault(underWay))) return ended('no-start');
    if (fault.begins === 'start' && !injector.wasMet) return ended('not-met');
    if (fault.begins !== 'start') beganAt = now();
    await disturb(underWay, thoroughness);
    const healedAt = now();
    // After a restart it backs off twice: before it finds the port open, and again after the 410 there.
    const allowed = bench.test.convergeWithin * (fault.begins === 'restart' ? 2 : 1);
    const patience = thoroughness.convergence ? allowed : Math.min(SHORT_PATIENCE, allowed);
    const converged = await controller.converges(informers, patience);
    // The controller is not to be blamed for a server that died.
    bench.lab.apiServer.child.checkRunning();
    if (converged) return ended('converged', healedAt);
    if (child.exit !== null) {
      const wasAway = fault.begins === 'restart' || lag.max > STALL_NANOSECONDS;
      return ended(wasCutOffFromLease(exchanges, exitedAt(), wasAway) ? 'excused' : 'exited', healedAt);
    }
    const outcome = controller.checkFailure ? 'check-failed' : 'stalled';
    return ended(patience < allowed ? 'undecided' : outcome, healedAt, controller.checkFailure?.output);
  } finally {
    lag.disable();
    await controller.stop();
    await probes.deleteAll();
  }
}

/** Waits until a fault from the start has hit or never will; for any other, until the watches are healthy. */
async function reachFault(underWay: UnderWay): Promise<boolean> {
  const { bench, fault, informers, injector, probes, controller } = underWay;
  const healthy = (): boolean =>
    notWatching(informers, controller.exchanges, now(), HEALTHY_AGE).length === 0;
  const started = await controller.until(() => injector.wasMet || healthy(), 2 * bench.test.startTimeout);
  if (injector.wasMet) return true;
  if (!started) return false;
  if (fault.begins !== 'start' || fault.hits === 'writes') {
    await probes.change();
    await controller.until(() => injector.wasMet, fault.hits === 'writes' ? WRITE_WITHIN : 300 * MILLISECOND);
  }
  return injector.wasMet || controller.child.exit === null;
}

/** Runs the fault to its end. */
async function disturb(underWay: UnderWay, { terminalPace }: Thoroughness): Promise<void> {
  const { bench, fault, injector, probes, controller } = underWay;
  if (fault.begins !== 'start') {
    bench.proxy.mute(injector.aimsAt);
    await probes.change();
    await probes.deleteSome();
    if (fault.begins === 'restart') return restartServer(underWay);
    if (fault.expires) injector.expiredBelow = await bench.lab.etcd.revision();
    injector.active = true;
    bench.proxy.cut(fault.begins, injector.aimsAt);
  }
  if (fault.seconds === 0) return;
  await controller.until(() => injector.wasMet, SHORT_PATIENCE);
  const untilSlowed = terminalPace && fault.bearsOn.includes('terminal-errors-stop');
  if (injector.wasMet) await controller.until(() => injector.hasRunItsCourse(now(), untilSlowed), Infinity);
  injector.active = false;
}

async function restartServer({ bench, fault, informers }: UnderWay): Promise<void> {
  const { lab, proxy } = bench;
  const cold = informers.filter(({ asked }) => !NEEDED_TO_START.test(asked.resource));
  const holds = cold.flatMap(({ asked }) =>
    [true, false].map((custom) => lab.etcd.tap.holdFill(keyPrefix(asked.resource, { custom }))),
  );
  const release = (): void => holds.forEach((undo) => undo());
  const timer = setTimeout(release, LONGEST_HELD_FILL_MS);
  try {
    proxy.close();
    await lab.apiServer.restart();
    await proxy.reopen();
    await bench.pause(seconds(fault.seconds));
  } finally {
    clearTimeout(timer);
    release();
  }
}
