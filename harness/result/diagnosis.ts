/** What a violation in one run of the model comes from, whose it is, and how likely. */
import type { Command } from '../../model/commands.ts';
import type { Setup } from '../../model/setup.ts';
import type { Finding, Property, Violation } from '../../properties/property.ts';
import { likelihoodOf } from '../../properties/scenarios/likelihood.ts';
import type { Sign } from '../../properties/signs.ts';
import type { Cluster } from '../config/cluster/cluster.ts';
import type { ProfileSpec } from '../config/profiles/schema.ts';
import type { Verdict } from './result.ts';
import { UPSTREAM_FAULTS } from './upstream-faults.ts';

export interface JudgedRun {
  readonly cluster: Cluster;
  readonly setup: Setup;
  readonly commands: readonly Command[];
  readonly signs: readonly Sign[];
  readonly properties: readonly Property[];
  readonly findings: readonly Finding[];
}

export type Diagnosis = Pick<Verdict, 'likelihood' | 'owner' | 'cause' | 'upstream'>;

/** What anyone suffers when the control plane is in trouble. */
const HARM = [
  'heartbeats-survive',
  'eventual-convergence',
  'clients-are-served',
  'clients-stay-up',
  'leaders-keep-leases',
  'no-retry-storm',
  'fair-queue-isolation',
];
const OVERLOAD = ['servers-stay-up', 'etcd-leader-stable', ...HARM];

/** What each violation can bring about, the deepest causes first. */
const EFFECTS: ReadonlyMap<string, readonly string[]> = new Map([
  ['etcd-within-quota', ['events-isolated', 'backoff-on-failure', 'bounded-etcd-load', ...HARM]],
  ['bounded-etcd-load', ['reads-hit-the-cache', ...OVERLOAD]],
  ['no-seat-starvation', HARM],
  ['reads-hit-the-cache', OVERLOAD],
  ['events-isolated', OVERLOAD],
  ['aggregated-isolated', HARM],
  ['webhooks-recover', HARM],
  ['etcd-leader-stable', HARM],
  ['servers-stay-up', HARM],
]);

/** What a client's own fault brings about in that client. */
const OWN_EFFECTS: ReadonlyMap<string, readonly string[]> = new Map([
  ['clients-are-served', ['eventual-convergence', 'no-retry-storm']],
  ['clients-stay-up', ['eventual-convergence', 'terminal-errors-stop', 'no-time-travel']],
  ['retry-after-honored', ['no-retry-storm', 'retries-desynchronized']],
  ['no-retry-storm', ['backoff-on-failure', 'retries-desynchronized', 'terminal-errors-stop']],
  ['terminal-errors-stop', ['eventual-convergence', 'backoff-on-failure']],
]);

/** Here the offender is only who suffered, or the load that the configuration should have withstood. */
const OF_THE_CONFIGURATION = ['clients-are-served', 'fair-queue-isolation', 'webhooks-recover'];

function hasClientGoInformers(profile: string | ProfileSpec = 'client-go'): boolean {
  if (typeof profile === 'string') return profile === 'client-go' || profile === 'controller-runtime';
  return profile.informer === undefined && hasClientGoInformers(profile.extends);
}

export function diagnose(property: string, violation: Violation, run: JudgedRun): Diagnosis {
  const { cluster, setup, commands, signs, properties, findings } = run;
  const findingOf = (name?: string): Finding | undefined =>
    findings[properties.findIndex((each) => each.name === name)];
  const brings = (
    effects: typeof EFFECTS,
    isCause: (other: Violation, finding: Finding) => boolean,
  ): string | undefined =>
    [...effects].find(([name, caused]) => {
      const finding = findingOf(name);
      return caused.includes(property) && finding?.violations.some((other) => isCause(other, finding));
    })?.[0];
  // Overloads feed one another, so only the one that began first is the cause.
  const began = (EFFECTS.has(property) ? findingOf(property)?.since : undefined) ?? violation.at;
  const overload = brings(EFFECTS, ({ at }, { since = at }) => since <= began);
  const cause = overload ?? brings(OWN_EFFECTS, ({ offender }) => offender === violation.offender);
  // Who suffers from an overload says nothing of whose it is.
  const { offender } = findingOf(overload)?.violations[0] ?? violation;
  const client = cluster.clients?.find(({ name }) => name === offender);
  const isUsers = client !== undefined;
  const isClientGo = hasClientGoInformers(client?.profile);
  const fault = UPSTREAM_FAULTS.find(
    (each) =>
      each.properties.some((name) => name === property || name === cause) &&
      each.shows({ server: setup.server, signs, isUsers, isClientGo }),
  );
  const nearer = cause ?? fault?.properties[0];
  const own = isUsers && !OF_THE_CONFIGURATION.includes(overload ?? property) ? 'client' : 'configuration';
  return {
    likelihood: likelihoodOf(commands),
    owner: fault ? 'kubernetes' : own,
    ...(nearer && nearer !== property && { cause: nearer }),
    ...(fault && {
      upstream: { name: fault.name, wayOut: (cluster.provider && fault.managedWayOut) || fault.wayOut },
    }),
  };
}

/** A fault in one of the user's clients, and no mere effect of another violation. */
export function isClientsOwn({ owner, cause }: Diagnosis): boolean {
  return owner === 'client' && cause === undefined;
}
