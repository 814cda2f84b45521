/** Runs a real controller against one fault after another, and judges its traffic. */
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { groupsOf } from '../../../model/apf/identity.ts';
import type { Property } from '../../../properties/property.ts';
import { InputError } from '../../io/input-error.ts';
import { isRecord } from '../../io/yaml.ts';
import type { User } from '../servers/credentials.ts';
import { withLab } from '../servers/lab.ts';
import { packageVersion } from '../../io/package-root.ts';
import type { ProfileSpec } from '../../config/profiles/schema.ts';
import type { Result } from '../../result/result.ts';
import { selectProperties } from '../../search/select.ts';
import { listed } from '../../../text/words.ts';
import { Bench } from './bench.ts';
import { CLIENT_PROPERTIES, CONVERGENCE, selectFaults, type Fault } from './faults.ts';
import {
  DEFAULT_TIMEOUTS,
  nameOf,
  retryCommand,
  withoutCommands,
  type ControllerTest,
} from './invocation.ts';
import { applyManifests, readManifests, type Manifest } from './manifests.ts';
import { notesOn, notesOnNoise } from './notes.ts';
import { measureProfile } from './profile/measure.ts';
import { startProxy } from './proxy/proxy.ts';
import { runHealthy, type HealthyRun } from './healthy-run.ts';
import { runFault, type FaultRun } from './fault-run.ts';
import { judgeRun, verdictsOf, violatedIn, type JudgedRun } from './verdicts.ts';

export interface Surroundings {
  /** The folder with the servers, in place of `KUBEBUILDER_ASSETS`. */
  readonly assets?: string;
  readonly signal?: AbortSignal;
  onFault?(fault: Fault, index: number, count: number): void;
  onRun?(run: JudgedRun): void;
}

export interface Tested {
  readonly result: Result;
  readonly profile: ProfileSpec;
  readonly runs: readonly JudgedRun[];
}

export async function testController(test: ControllerTest, surroundings: Surroundings = {}): Promise<Tested> {
  const properties = clientProperties(test.property ?? []);
  const names = properties.map(({ name }) => name);
  const faults = selectFaults(test.fault ?? [], names);
  const manifests = await readManifests(test.apply ?? []);
  const user = userOf(test);
  const startTimeout = test.startTimeout ?? DEFAULT_TIMEOUTS.startTimeout;
  const convergeWithin = test.convergeWithin ?? DEFAULT_TIMEOUTS.convergeWithin;
  const { assets, signal } = surroundings;
  const options = { assets, users: [user], rbac: test.as !== undefined, etcdCapable: true };
  return withLab(options, async (lab) => {
    const notes = [...lab.notes, ...(await applyManifests(lab.admin, manifests))];
    const proxy = await startProxy(lab.endpoint(user), lab.apiServer.tls);
    const lag = monitorEventLoopDelay();
    lag.enable();
    try {
      const applied = manifests.map(({ object }) => object);
      const bench = new Bench(lab, proxy, applied, { ...test, startTimeout, convergeWithin }, signal);
      const began = performance.now();
      await bench.warmCaches(manifests.flatMap(definedResources));
      const healthy = await runHealthy(bench);
      const runs = await tryFaults(bench, healthy, { faults, properties, user }, surroundings);
      const wallSeconds = Math.round((performance.now() - began) / 100) / 10;
      const result: Result = {
        apiVersion: 'stampede/v1',
        kind: 'Result',
        command: 'test-controller',
        name: nameOf(test.command),
        kubernetesVersion: lab.release,
        seed: 0,
        stampedeVersion: packageVersion(),
        evidence: 'live',
        complete: runs.length === faults.length && !runs.some(wasSpoiled),
        assumed: [],
        notes: [
          ...healthy.notes,
          ...notesOn(runs, faults.length, test.converged !== undefined),
          ...notesOnNoise(lag.percentile(99) / 1e6),
          ...notes,
        ],
        verdicts: verdictsOf(runs, properties, (fault) => retryCommand(withoutCommands(test), fault)),
        stats: {
          runs: runs.length,
          events: runs.reduce((sum, { observations }) => sum + observations, 0),
          simulatedSeconds: 0,
          wallSeconds,
        },
      };
      return { result, runs, profile: measureProfile(runs, test.converged !== undefined) };
    } finally {
      lag.disable();
      proxy.close();
    }
  });
}

function clientProperties(names: readonly string[]): readonly Property[] {
  const properties = selectProperties(names.length > 0 ? names : CLIENT_PROPERTIES);
  const other = properties.find(({ name }) => !CLIENT_PROPERTIES.includes(name));
  if (other === undefined) return properties;
  throw new InputError(
    `${other.name} is a property of a cluster. A controller is judged by ${listed(CLIENT_PROPERTIES, Infinity)}.`,
  );
}

function userOf({ as, asGroup = [] }: ControllerTest): User {
  if (as === undefined && asGroup.length > 0) throw new InputError('--as-group needs --as');
  if (as !== undefined && !/^[^\p{Cc}]+$/u.test(as)) throw new InputError('--as needs the name of a user');
  if (asGroup.some((group) => !/^[^\p{Cc},]+$/u.test(group))) {
    throw new InputError('--as-group needs the name of one group; repeat it for several');
  }
  const name = as ?? 'controller';
  return { name, groups: groupsOf(name, asGroup) };
}

/** The server has accepted the manifest by now, so a CRD's fields are all there. */
function definedResources({ object }: Manifest): { apiVersion: string; resource: string }[] {
  const { kind, spec, metadata } = object;
  if (kind !== 'CustomResourceDefinition' || !isRecord(spec)) return [];
  return (spec.versions as { name: string }[]).map(({ name }) => ({
    apiVersion: `${spec.group}/${name}`,
    resource: metadata.name ?? '',
  }));
}

/** Something other than the fault kept the run from showing anything. */
function wasSpoiled({ outcome, fault }: FaultRun): boolean {
  return outcome === 'no-start' || (outcome === 'excused' && fault.begins !== 'restart');
}

/** When interrupted, it returns the runs that were finished. */
async function tryFaults(
  bench: Bench,
  { informers }: HealthyRun,
  { faults, properties, user }: { faults: readonly Fault[]; properties: readonly Property[]; user: User },
  surroundings: Surroundings,
): Promise<JudgedRun[]> {
  const runs: JudgedRun[] = [];
  const isOpen = (property: string): boolean =>
    properties.some(({ name }) => name === property) &&
    !runs.some((run) => violatedIn(run).includes(property));
  try {
    for (const [index, fault] of faults.entries()) {
      surroundings.onFault?.(fault, index, faults.length);
      const thoroughness = { convergence: isOpen(CONVERGENCE), terminalPace: isOpen('terminal-errors-stop') };
      let run = await runFault(bench, informers, fault, thoroughness);
      if (wasSpoiled(run)) run = await runFault(bench, informers, fault, thoroughness);
      runs.push(judgeRun(run, properties, nameOf(bench.test.command), user));
      surroundings.onRun?.(runs[index]);
    }
  } catch (error) {
    if (!bench.signal?.aborted) throw error;
  }
  return runs;
}
