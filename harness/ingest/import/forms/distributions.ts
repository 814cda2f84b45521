/** How kOps, Talos and OpenShift carry the components' flags. */
import { GIB, MILLISECOND } from '../../../../model/kernel/units.ts';
import { GATE_NAMES } from '../../../../model/versions.ts';
import { parseDuration } from '../../../io/quantities.ts';
import type { InputDocument } from '../../../io/yaml.ts';
import { at, entriesOf, isSet, itemsOf, oneOrMany, settingOf, textAt, textOf } from '../fields.ts';
import { etcdFlagsInVariables, flagsInField, gatesInField, variablesInField } from '../flag-syntax.ts';
import { claimImage, claimVersion, STATED, type Component, type Flag, type Facts } from '../facts.ts';
import { claimName } from './kubeadm.ts';
import { claimInstances, claimLimits } from './pod.ts';

export function readKopsCluster(facts: Facts, cluster: InputDocument): void {
  const server = at(cluster, 'spec.kubeAPIServer');
  claimName(facts, at(cluster, 'metadata.name'));
  claimVersion(
    facts,
    'kube-apiserver',
    settingOf(at(cluster, 'spec.kubernetesVersion')),
    'kubernetesVersion',
  );
  for (const resource of ['cpu', 'memory']) {
    const limit = at(server, `${resource}Limit`);
    const path = ['apiServers', resource];
    if (isSet(limit)) facts.claims.push({ path, ...settingOf(limit), basis: 'the limit', rank: STATED });
  }
  const flags = entriesOf(server).flatMap(([field, value]) => kopsFlags(field, value));

  for (const store of itemsOf(at(cluster, 'spec.etcdClusters'))) {
    const name = textAt(store, 'name');
    if (name !== 'main' && name !== 'events') continue;
    const own = etcdFlagsInVariables(variablesInField(at(store, 'manager.env')));
    for (const [field, flag] of [
      ['heartbeatInterval', 'heartbeat-interval'],
      ['leaderElectionTimeout', 'election-timeout'],
    ]) {
      const { value, place } = settingOf(at(store, field));
      const duration = parseDuration(value);
      if (duration !== undefined) own.push({ name: flag, value: String(duration / MILLISECOND), place });
    }
    facts.flagSets.push({ component: 'etcd', flags: own, forEvents: name === 'events' });
    if (name === 'main') {
      claimVersion(facts, 'etcd', settingOf(at(store, 'version')), 'etcdClusters');
      claimInstances(facts, 'etcd', at(store, 'etcdMembers'), 'etcdMembers');
      claimInstances(facts, 'kube-apiserver', at(store, 'etcdMembers'), 'one beside each etcd member');
    } else if (!isSet(at(server, 'etcdServersOverrides'))) {
      // kOps adds this itself when it completes a specification.
      flags.push({
        name: 'etcd-servers-overrides',
        value: '/events#https://127.0.0.1:4002',
        place: store.locate(),
      });
    }
  }
  facts.flagSets.push({ component: 'kube-apiserver', flags, nonstandard: true });
}

/** A field is its flag in camel case, but for a few. */
function kopsFlags(field: string, given: InputDocument): Flag[] {
  if (field === 'featureGates') return gatesInField(given);
  if (!isSet(given) || (field.endsWith('Inflight') && textOf(given) === '0')) return [];
  const place = given.locate();
  if (field === 'disableWatchCache')
    return [{ name: 'watch-cache', value: String(textOf(given) !== 'true'), place }];
  const kebab = field.replace(/(?<=[a-z\d])[A-Z]/g, '-$&').toLowerCase();
  const name = kebab === 'compaction-interval' ? 'etcd-compaction-interval' : kebab;
  return [{ name, value: oneOrMany(given).map(textOf).join(','), place }];
}

export function readKopsInstanceGroup(facts: Facts, group: InputDocument): void {
  const count = Math.min(Number(textAt(group, 'spec.minSize')), 20_000);
  if (textAt(group, 'spec.role') === 'Bastion') return;
  for (let index = 0; index < count; index++) {
    const identity = `${textAt(group, 'metadata.name')}/${index}`;
    facts.sightings.push({ what: 'node', identity, place: { file: group.locate().file } });
  }
}

/** The one large document of a Talos machine, or a patch to it. */
export function readTalosMachine(facts: Facts, machine: InputDocument): void {
  claimName(facts, at(machine, 'cluster.clusterName'));
  claimImage(facts, 'kubelet', settingOf(at(machine, 'machine.kubelet.image')));
  readTalosComponent(facts, 'kube-apiserver', at(machine, 'cluster.apiServer'));
  readTalosComponent(facts, 'etcd', at(machine, 'cluster.etcd'));
}

export function readTalosComponent(facts: Facts, component: Component, config: InputDocument): void {
  claimImage(facts, component, settingOf(at(config, 'image')));
  claimLimits(facts, component, config);
  facts.flagSets.push({ component, flags: flagsInField(at(config, 'extraArgs')) });
}

export function readOpenShiftConfig(facts: Facts, config: InputDocument): void {
  // OpenShift's own gates are unknown upstream, and it lists gates that its operator derives.
  const flags = flagsInField(at(config, 'apiServerArguments')).map((flag) =>
    flag.name === 'feature-gates' ? { ...flag, value: modeledGates(flag.value) } : flag,
  );
  const given = flags.filter(({ value }) => value !== '');
  facts.flagSets.push({ component: 'kube-apiserver', flags: given, nonstandard: true });
}

function modeledGates(gates: string): string {
  return gates
    .split(',')
    .filter((gate) => GATE_NAMES.some((name) => gate.startsWith(`${name}=`)))
    .join(',');
}

/** The `KubeAPIServer` and `Etcd` objects of OpenShift's operators. */
export function readOpenShiftOperator(facts: Facts, operator: InputDocument): void {
  const component = textAt(operator, 'kind') === 'Etcd' ? 'etcd' : 'kube-apiserver';
  claimInstances(facts, component, at(operator, 'status.nodeStatuses'), 'nodeStatuses');
  const [name, { value, place }] =
    component === 'etcd'
      ? ['quota-backend-bytes', settingOf(at(operator, 'spec.backendQuotaGiB'))]
      : ['event-ttl', settingOf(at(operator, 'spec.eventTTLMinutes'))];
  if (component === 'kube-apiserver') {
    readOpenShiftConfig(facts, at(operator, 'spec.observedConfig'));
    readOpenShiftConfig(facts, at(operator, 'spec.unsupportedConfigOverrides'));
  }
  const given = component === 'etcd' ? String(Number(value) * GIB) : `${value}m`;
  facts.flagSets.push({ component, flags: Number(value) > 0 ? [{ name, value: given, place }] : [] });
}
