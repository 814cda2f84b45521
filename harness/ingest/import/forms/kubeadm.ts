/** kubeadm's `ClusterConfiguration`, alone and as kind and Cluster API wrap it. */
import type { InputDocument } from '../../../io/yaml.ts';
import { embeddedDocuments } from '../embedded.ts';
import { at, isSet, itemsOf, settingOf, textAt, textOf } from '../fields.ts';
import { etcdFlagsInVariables, flagsInField, gatesInField, variablesInField } from '../flag-syntax.ts';
import { claimImage, claimVersion, INFERRED, STATED, warnAt, type Facts } from '../facts.ts';
import { claimInstances } from './pod.ts';

/** `extraArgs` is a map up to v1beta3 and a list from v1beta4. */
export function readClusterConfiguration(facts: Facts, config: InputDocument): void {
  claimVersion(facts, 'kube-apiserver', settingOf(at(config, 'kubernetesVersion')), 'kubernetesVersion');
  claimVersion(facts, 'etcd', settingOf(at(config, 'etcd.local.imageTag')), 'imageTag');
  claimInstances(facts, 'etcd', at(config, 'etcd.external.endpoints'), 'the endpoints');
  if (!isSet(at(config, 'etcd.external'))) facts.stacked.push(config.locate());
  if (textAt(config, 'clusterName') !== 'kubernetes') claimName(facts, at(config, 'clusterName'));
  const environment = etcdFlagsInVariables(variablesInField(at(config, 'etcd.local.extraEnvs')));
  facts.flagSets.push(
    { component: 'kube-apiserver', flags: flagsInField(at(config, 'apiServer.extraArgs')) },
    { component: 'etcd', flags: [...environment, ...flagsInField(at(config, 'etcd.local.extraArgs'))] },
  );
}

export function claimName(facts: Facts, field: InputDocument): void {
  if (!/^[\w.-]{1,63}$/.test(textOf(field))) return;
  facts.claims.push({ path: ['name'], ...settingOf(field), basis: "the cluster's name", rank: INFERRED });
}

export function readKindCluster(facts: Facts, cluster: InputDocument): void {
  const nodes = itemsOf(at(cluster, 'nodes'));
  const servers = nodes.filter((node) => textAt(node, 'role') !== 'worker');
  const place = at(cluster, 'nodes').locate();
  for (const [path, count] of [
    [['nodes'], nodes.length],
    [['apiServers', 'count'], servers.length],
    [['etcd', 'members'], servers.length],
  ] as const) {
    facts.claims.push({ path, value: Math.max(1, count), place, basis: "kind's nodes", rank: STATED });
  }
  claimName(facts, at(cluster, 'name'));
  facts.flagSets.push({ component: 'kube-apiserver', flags: gatesInField(at(cluster, 'featureGates')) });

  for (const owner of [cluster, ...servers]) {
    claimImage(facts, 'kube-apiserver', settingOf(at(owner, 'image')));
    for (const patch of itemsOf(at(owner, 'kubeadmConfigPatches')).flatMap(embeddedDocuments)) {
      if (textAt(patch, 'kind') === 'ClusterConfiguration') readClusterConfiguration(facts, patch);
    }
    for (const patch of itemsOf(at(owner, 'kubeadmConfigPatchesJSON6902'))) {
      if (!textAt(patch, 'patch').includes('extraArgs')) continue;
      warnAt(
        facts,
        patch.locate(),
        'a JSON patch that sets flags is not read; import the static pod instead',
      );
    }
  }
}
