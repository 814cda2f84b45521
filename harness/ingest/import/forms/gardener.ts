/** Gardener's `Shoot`, and the `Etcd` that etcd-druid runs for it. */
import { parseQuantity } from '../../../io/quantities.ts';
import type { InputDocument } from '../../../io/yaml.ts';
import { claimVersion, INFERRED, type Facts, type Flag } from '../facts.ts';
import { at, isSet, itemsOf, settingOf, textAt } from '../fields.ts';
import { gatesInField } from '../flag-syntax.ts';
import { claimName } from './kubeadm.ts';
import { claimInstances, claimLimits } from './pod.ts';

/** A flag, the field that sets it, and what it is without that field. */
type FieldFlag = readonly [name: string, field: string, byDefault?: string];

const SHOOT_FLAGS: readonly FieldFlag[] = [
  ['max-requests-inflight', 'requests.maxNonMutatingInflight'],
  ['max-mutating-requests-inflight', 'requests.maxMutatingInflight'],
  ['event-ttl', 'eventTTL'],
];

/** As in etcd-druid's `createEtcdConfig`. */
const DRUID_FLAGS: readonly FieldFlag[] = [
  ['quota-backend-bytes', 'spec.etcd.quota', '8Gi'],
  ['auto-compaction-mode', 'spec.sharedConfig.autoCompactionMode', 'periodic'],
  ['auto-compaction-retention', 'spec.sharedConfig.autoCompactionRetention', '30m'],
];

function flagsInFields(owner: InputDocument, table: readonly FieldFlag[]): Flag[] {
  return table.flatMap(([name, path, byDefault]): Flag[] => {
    const field = at(owner, path);
    if (isSet(field)) return [{ name, ...settingOf(field) }];
    return byDefault ? [{ name, value: byDefault, place: owner.locate(), basis: "Gardener's default" }] : [];
  });
}

export function readShoot(facts: Facts, shoot: InputDocument): void {
  claimName(facts, at(shoot, 'metadata.name'));
  claimVersion(facts, 'kube-apiserver', settingOf(at(shoot, 'spec.kubernetes.version')), 'the version');
  const workers = at(shoot, 'spec.provider.workers');
  const value = itemsOf(workers).reduce((sum, pool) => sum + Number(textAt(pool, 'minimum')), 0);
  const basis = "the worker pools' minimum";
  if (value > 0)
    facts.claims.push({ path: ['nodes'], value, place: workers.locate(), basis, rank: INFERRED });

  const server = at(shoot, 'spec.kubernetes.kubeAPIServer');
  const sizes = itemsOf(at(server, 'watchCacheSizes.resources')).map((item) => {
    const resource = [textAt(item, 'resource'), textAt(item, 'apiGroup')].filter(Boolean).join('.');
    return { name: 'watch-cache-sizes', value: `${resource}#${textAt(item, 'size')}`, place: item.locate() };
  });
  const flags = [
    ...flagsInFields(server, SHOOT_FLAGS),
    ...gatesInField(at(server, 'featureGates')),
    ...sizes,
  ];
  const eventsApart = {
    name: 'etcd-servers-overrides',
    value: '/events#https://etcd-events-client:2379',
    place: shoot.locate(),
    basis: 'Gardener gives events their own etcd',
  };
  facts.flagSets.push(
    { component: 'kube-apiserver', flags },
    { component: 'kube-apiserver', flags: [eventsApart], inferred: true },
  );
}

export function readDruidEtcd(facts: Facts, etcd: InputDocument): void {
  const forEvents = textAt(etcd, 'metadata.name').includes('events');
  const flags = flagsInFields(etcd, DRUID_FLAGS).map((flag) =>
    flag.name.endsWith('-bytes') ? { ...flag, value: String(parseQuantity(flag.value) ?? flag.value) } : flag,
  );
  facts.flagSets.push({ component: 'etcd', flags, forEvents });
  if (forEvents) return;
  claimInstances(facts, 'etcd', at(etcd, 'spec.replicas'), 'replicas');
  claimLimits(facts, 'etcd', at(etcd, 'spec.etcd'));
}
