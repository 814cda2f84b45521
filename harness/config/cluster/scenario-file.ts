/** A saved scenario: the whole cluster, a seed and the commands. Users keep these, so v1 must always open. */
import { z } from 'zod';
import type { Command } from '../../../model/commands.ts';
import { SECOND } from '../../../model/kernel/units.ts';
import { parseRelease } from '../../../model/versions.ts';
import { InputError } from '../../io/input-error.ts';
import { integer } from '../../io/quantities.ts';
import { quote } from '../../io/suggest.ts';
import { problemsIn, validate } from '../../io/validate.ts';
import { documentOf, isRecord, partOf, readDocument, type InputDocument } from '../../io/yaml.ts';
import { fullName } from './built-in-resources.ts';
import { commandFaults } from './check-commands.ts';
import { withoutExtensions } from './check-fields.ts';
import type { Cluster } from './cluster.ts';
import { commandSchema } from './command-schema.ts';
import { LIMITS } from './limits.ts';
import { checkCluster } from './load.ts';
import { outOfRange } from './release.ts';
import { resolveCluster } from './resolve.ts';
import { API_VERSION } from './schema.ts';

export interface Scenario {
  readonly apiVersion: typeof API_VERSION;
  readonly kind: 'Scenario';
  readonly cluster: Cluster;
  readonly seed: number;
  readonly commands: Command[];
  /** The property that it breaks. It may be a user's own, so the name is not checked here. */
  readonly violates?: string;
  /** The release that a server comes back as after a restart with `upgrade`. */
  readonly upgradeTo?: string;
  /** The run lasts at least this long, even if all have caught up before. */
  readonly minSeconds?: number;
}

const scenarioSchema = z.strictObject({
  apiVersion: z.literal(API_VERSION).default(API_VERSION),
  kind: z.literal('Scenario').default('Scenario'),
  violates: z.string().min(1).optional(),
  upgradeTo: z.string().optional(),
  minSeconds: z
    .number()
    .min(0)
    .max(LIMITS.duration / SECOND)
    .optional(),
  seed: integer({ min: Number.MIN_SAFE_INTEGER }),
  commands: z.array(commandSchema).max(LIMITS.scenarioCommands),
  cluster: z.record(z.string(), z.unknown()),
});

export async function loadScenario(file: string): Promise<Scenario> {
  return checkScenario(await readDocument(file, 'scenario'));
}

export function parseScenario(value: unknown): Scenario {
  return checkScenario(documentOf(value));
}

/** JSON, with what happens before the cluster that it happens to. */
export function printScenario(scenario: Scenario): string {
  const { apiVersion, kind, violates, upgradeTo, minSeconds, seed, commands, cluster } = scenario;
  return `${JSON.stringify({ apiVersion, kind, violates, upgradeTo, minSeconds, seed, commands, cluster }, null, 2)}\n`;
}

function checkScenario(document: InputDocument): Scenario {
  const { value: kind = 'Scenario' } = partOf(document, ['kind']);
  if (kind !== 'Scenario') {
    const hint = kind === 'Cluster' ? '; `npx kube-stampede check` searches a cluster' : '';
    throw new InputError(
      problemsIn(document, [{ path: ['kind'], message: `expected "Scenario", found ${quote(kind)}${hint}` }]),
    );
  }
  const { value, faults = [] } = validate(scenarioSchema, withoutExtensions(document.value));
  const written = partOf(document, ['cluster']);
  const {
    cluster,
    problems = [],
    warnings = [],
  } = isRecord(written.value) ? checkCluster(written, { inScenario: true }) : {};
  const commands = value?.commands.map((command) =>
    'resource' in command ? { ...command, resource: fullName(command.resource) } : command,
  );
  const upgradeTo = value?.upgradeTo;
  if (upgradeTo !== undefined && !parseRelease(upgradeTo)) {
    faults.push({ path: ['upgradeTo'], message: outOfRange(upgradeTo) });
  } else if (commands && cluster && warnings.length === 0) {
    faults.push(...commandFaults(commands, resolveCluster(cluster, { upgradeTo }).setup));
  }
  const all = [...problemsIn(document, faults), ...warnings, ...problems];
  if (!value || !commands || !cluster || all.length > 0) throw new InputError(all);
  return { ...value, commands, cluster };
}
