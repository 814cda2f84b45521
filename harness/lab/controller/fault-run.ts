/** One fault, tried on a process of its own, so that no backoff is carried over from the one before. */
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { MILLISECOND, SECOND, seconds, type Micros } from '../../../model/kernel/units.ts';
import { InputError } from '../../io/input-error.ts';
import { keyPrefix } from '../servers/etcd-calls.ts';
import { describeExit, type Child, type Exit } from '../servers/workspace.ts';
import { pause, runCheck, stopController, waitFor, warmCaches, type Bench } from './bench.ts';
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
  readonly child: Child;
  readonly exchanges: readonly Exchange[];
  /** Waits for the condition, or for the controller to exit. */
  until(condition: () => boolean | Promise<boolean>, timeout: Micros): Promise<boolean>;
}

let serial = 0;

export async function runFault(
  bench: Bench,
  informers: readonly Informer[],
  fault: Fault,
  thoroughness: Thoroughness,
): Promise<FaultRun> {
  await warmCaches(
    bench,
    informers.map(({ asked }) => asked),
  );
  const probes = await createProbes(bench.lab.admin, informers, bench.applied, ++serial);
  const injector = new Injector(fault, informers);
  const startedAt = now();
  let beganAt = startedAt;
  injector.active = fault.begins === 'start';
  const exchanges: readonly Exchange[] = bench.proxy.record((asked) =>
    injector.intercept(asked, now(), () => exchanges.filter(({ at }) => at >= beganAt)),
  );
  const child = bench.launcher.start(bench.command);
  let exit: FaultRun['exit'] = null;
  void child.exited.then((how) => (exit = { ...how, at: now() }));
  const until: UnderWay['until'] = (condition, timeout) =>
    waitFor(bench, async () => exit !== null || condition(), timeout);
  const exitedAt = (): Micros => exit?.at ?? now();
  const underWay = { bench, fault, informers, injector, probes, child, exchanges, until };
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
    const allowed = bench.convergeWithin * (fault.begins === 'restart' ? 2 : 1);
    const patience = thoroughness.convergence ? allowed : Math.min(SHORT_PATIENCE, allowed);
    const { outcome, output } = await awaitConvergence(underWay, patience);
    checkLab(bench);
    if (
      outcome === 'exited' &&
      wasCutOffFromLease(exchanges, exitedAt(), fault.begins === 'restart' || lag.max > STALL_NANOSECONDS)
    )
      return ended('excused', healedAt);
    const cutShort = patience < allowed && (outcome === 'stalled' || outcome === 'check-failed');
    return ended(cutShort ? 'undecided' : outcome, healedAt, output);
  } finally {
    lag.disable();
    await stopController(bench, child, exchanges);
    await probes.deleteAll();
  }
}

/** Waits until a fault from the start has hit or never will; for any other, until the watches are healthy. */
async function reachFault({
  bench,
  fault,
  informers,
  injector,
  probes,
  child,
  exchanges,
  until,
}: UnderWay): Promise<boolean> {
  const healthy = (): boolean => notWatching(informers, exchanges, now(), HEALTHY_AGE).length === 0;
  const started = await until(() => injector.wasMet || healthy(), 2 * bench.startTimeout);
  if (injector.wasMet) return true;
  if (!started || child.exit() !== null) return false;
  if (fault.begins !== 'start' || fault.hits === 'writes') {
    await probes.change();
    await until(() => injector.wasMet, fault.hits === 'writes' ? WRITE_WITHIN : 300 * MILLISECOND);
  }
  return injector.wasMet || child.exit() === null;
}

/** Runs the fault to its end. */
async function disturb(underWay: UnderWay, { terminalPace }: Thoroughness): Promise<void> {
  const { bench, fault, injector, probes, until } = underWay;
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
  await until(() => injector.wasMet, SHORT_PATIENCE);
  const untilSlowed = terminalPace && fault.bearsOn.includes('terminal-errors-stop');
  if (injector.wasMet) await until(() => injector.hasRunItsCourse(now(), untilSlowed), Infinity);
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
    await pause(bench, seconds(fault.seconds));
  } finally {
    clearTimeout(timer);
    release();
  }
}

async function awaitConvergence(
  { bench, informers, child, exchanges, until }: UnderWay,
  patience: Micros,
): Promise<{ outcome: FaultRun['outcome']; output?: string }> {
  let found: { outcome: FaultRun['outcome']; output?: string } = { outcome: 'stalled' };
  await until(async () => {
    found = { outcome: 'stalled' };
    if (notWatching(informers, exchanges, now()).length > 0) return false;
    const failure = await runCheck(bench);
    found = failure === null ? { outcome: 'converged' } : { outcome: 'check-failed', output: failure.output };
    return failure === null;
  }, patience);
  return child.exit() === null ? found : { outcome: 'exited' };
}

/** The controller is not to be blamed for a server that died. */
function checkLab({ lab }: Bench): void {
  const server = lab.apiServer.child();
  const exit = server.exit();
  if (exit !== null)
    throw new InputError(`${server.name} ${describeExit(exit)}. Its last output:\n${server.lastOutput()}`);
}
