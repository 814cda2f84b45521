/** Tells YAML and JSON documents apart by their content, and hands each to the reader of its form. */
import { MODELED_FLAGS } from '../../../config/cluster/flags/index.ts';
import { formatDuration } from '../../../io/quantities.ts';
import { closest, quote } from '../../../io/suggest.ts';
import { isRecord, objectsOf, type InputDocument } from '../../../io/yaml.ts';
import { embeddedDocuments } from '../embedded.ts';
import { at, entriesOf, isSet, itemsOf, settingOf, textAt, textOf } from '../fields.ts';
import { flagsInField } from '../flag-syntax.ts';
import { claimVersion, INFERRED, MEASURED, warnAt, type Facts } from '../facts.ts';
import { readLooseFlags } from './command-line.ts';
import * as distributions from './distributions.ts';
import { readClusterConfiguration, readKindCluster, readKubeadmControlPlane } from './kubeadm.ts';
import { readWorkload } from './pod.ts';
import { readVariables } from './script.ts';

type Reader = (facts: Facts, document: InputDocument) => void;

/** By `group/Kind`. A patch may leave out its API version. */
const READERS: readonly [RegExp, Reader][] = [
  [
    /^flowcontrol\.|\/(FlowSchema|PriorityLevelConfiguration)$/,
    (facts, object) => facts.objects.push(object),
  ],
  [
    /^(api\w+\.k8s\.io)?\/(APIService|CustomResourceDefinition)$/,
    (facts, object) => facts.objects.push(object),
  ],
  [/^(v1|apps|)\/(Pod|Deployment|StatefulSet|DaemonSet)$/, readWorkload],
  [/^v1\/Node$/, readNode],
  [/^v1\/ConfigMap$/, readConfigMap],
  [/^(kubeadm\.k8s\.io)?\/ClusterConfiguration$/, readClusterConfiguration],
  [/\/KubeadmControlPlane(Template)?$/, readKubeadmControlPlane],
  [/^kind\.(x-k8s|sigs\.k8s)\.io\/Cluster$/, readKindCluster],
  [/^kops(\.k8s\.io)?\/Cluster$/, distributions.readKopsCluster],
  [/^kops(\.k8s\.io)?\/InstanceGroup$/, distributions.readKopsInstanceGroup],
  [
    /^v1alpha1\/KubeAPIServerConfig$/,
    (facts, config) => distributions.readTalosComponent(facts, 'kube-apiserver', config),
  ],
  [/\/KubeAPIServerConfig$/, distributions.readOpenShiftConfig],
  [/^operator\.openshift\.io\/(KubeAPIServer|Etcd)$/, distributions.readOpenShiftOperator],
  [/^provisioning\.cattle\.io\/Cluster$/, distributions.readRancherCluster],
  [/^k3d\.io\/Simple$/, distributions.readK3dCluster],
];

const KINDS = ['Pod', 'ClusterConfiguration', 'APIService', 'CustomResourceDefinition', 'FlowSchema'];
const OWN_KINDS = ['Profile', 'Result'];

const RANCHER_KEY =
  /^((kube-[a-z-]+|etcd|kubelet)-arg\+?|write-kubeconfig-mode|tls-san|cluster-init|datastore-endpoint|flannel-backend|etcd-(snapshot-.*|expose-metrics)|cni|disable|node-taint)$/;
const ETCD_KEY =
  /^((listen|advertise)-(client|peer)-urls|initial-cluster.*|(client|peer)-transport-security)$/;

/** False when it is of no known form. Kubernetes objects of other kinds are known, and passed over. */
export function readDocument(facts: Facts, document: InputDocument): boolean {
  const items = itemsOf(document);
  const isFlagList =
    items.length > 0 && items.every((item) => textOf(item) !== '' || isSet(at(item, 'value')));
  if (isFlagList) return readLooseFlags(facts, flagsInField(document));
  const known = objectsOf(document).map((object) => isRecord(object.value) && readObject(facts, object));
  return known.length === 0 || known.includes(true);
}

/** The cluster in a cluster file or a scenario. A slip in its `apiVersion` or `kind` must not hide it. */
export function clusterIn(document: InputDocument): InputDocument | undefined {
  const apiVersion = textAt(document, 'apiVersion');
  const kind = textAt(document, 'kind');
  if (apiVersion.startsWith('stampede')) {
    return kind === 'Scenario' ? at(document, 'cluster') : OWN_KINDS.includes(kind) ? undefined : document;
  }
  const has = (...fields: string[]): boolean => fields.some((field) => isSet(at(document, field)));
  const isKubeadm = apiVersion.startsWith('kubeadm') || kind === 'ClusterConfiguration' || has('apiServer');
  return !isKubeadm && has('kubernetesVersion', 'apiServers', 'etcd.flags') ? document : undefined;
}

function readObject(facts: Facts, object: InputDocument): boolean {
  const kind = textAt(object, 'kind');
  const [group] = textAt(object, 'apiVersion').split('/');
  if (kind === '' && !group.startsWith('flowcontrol.')) return readUntyped(facts, object);
  const read = READERS.find(([pattern]) => pattern.test(`${group}/${kind}`))?.[1];
  read?.(facts, object);
  const meant = read || KINDS.includes(kind) ? undefined : closest(kind.normalize('NFKC'), KINDS, 1);
  if (meant)
    warnAt(
      facts,
      object.locate(['kind']),
      `the kind ${quote(kind)} is passed over; did you mean "${meant}"?`,
    );
  return group !== 'stampede';
}

function readUntyped(facts: Facts, object: InputDocument): boolean {
  const entries = entriesOf(object);
  const has = (...paths: string[]): boolean => paths.some((path) => isRecord(at(object, path).value));
  const version = ['serverVersion.gitVersion', 'gitVersion', 'Server Version']
    .map((path) => at(object, path))
    .find(isSet);

  if (version) claimVersion(facts, 'kube-apiserver', settingOf(version), "the server's version", MEASURED);
  else if (has('machine', 'cluster.apiServer', 'cluster.etcd')) distributions.readTalosMachine(facts, object);
  else if (has('apiServerArguments')) distributions.readOpenShiftConfig(facts, object);
  else if (has('apiServer', 'etcd.local')) readClusterConfiguration(facts, object);
  else if (entries.some(([key]) => RANCHER_KEY.test(key))) distributions.readRancherConfig(facts, object);
  else if (entries.some(([key]) => ETCD_KEY.test(key))) readEtcdConfig(facts, object);
  else if (entries.some(([key]) => key.startsWith('ETCD_'))) readVariableMap(facts, object);
  else if (entries.some(([key]) => MODELED_FLAGS.etcd.includes(key) || key === 'data-dir')) {
    return readLooseFlags(
      facts,
      flagsInField(object),
      entries.some(([key]) => key === 'data-dir') ? 'etcd' : '',
    );
  } else {
    const isFlagMap = entries.some(([key]) => /^-*[a-z]+(-[a-z]+)+$/.test(key) && key !== 'feature-gates');
    return isFlagMap && readLooseFlags(facts, flagsInField(object));
  }
  return true;
}

function readEtcdConfig(facts: Facts, config: InputDocument): void {
  // The file has durations in nanoseconds, where the flag needs a unit.
  const flags = flagsInField(config).map((flag) =>
    /notify-interval$/.test(flag.name) && /^[1-9]\d*$/.test(flag.value)
      ? { ...flag, value: formatDuration(Math.round(Number(flag.value) / 1000)) }
      : flag,
  );
  facts.flagSets.push({ component: 'etcd', flags, whole: true });
}

function readVariableMap(facts: Facts, map: InputDocument): void {
  readVariables(
    facts,
    entriesOf(map).map(([name, value]) => ({ name, ...settingOf(value) })),
  );
}

/** kubeadm and OpenShift keep their configuration in one. Other ConfigMaps are not looked into. */
function readConfigMap(facts: Facts, configMap: InputDocument): void {
  const carried = /\bkind"?: *"?(ClusterConfiguration|KubeAPIServerConfig|Pod)\b|"apiServerArguments"/;
  for (const [key, value] of entriesOf(at(configMap, 'data'))) {
    if (key === 'ClusterConfiguration') {
      for (const config of embeddedDocuments(value)) readClusterConfiguration(facts, config);
    } else if (/^(config|pod)\.(yaml|json)$/.test(key) && carried.test(textOf(value))) {
      for (const document of embeddedDocuments(value)) readDocument(facts, document);
    }
  }
}

function readNode(facts: Facts, node: InputDocument): void {
  const place = { file: node.locate().file };
  facts.sightings.push({ what: 'node', identity: textAt(node, 'metadata.name'), place });
  claimVersion(
    facts,
    'kubelet',
    { value: textAt(node, 'status.nodeInfo.kubeletVersion'), place },
    'the nodes',
  );
  const labels = entriesOf(at(node, 'metadata.labels')).map(([label]) => label);
  if (!labels.some((label) => /^node-role\.kubernetes\.io\/(control-plane|master)$/.test(label))) return;

  facts.sightings.push({ what: 'apiserver', identity: textAt(node, 'metadata.name'), place });
  for (const resource of ['cpu', 'memory']) {
    const capacity = at(node, `status.capacity.${resource}`);
    const basis = 'the capacity of a control plane node';
    if (isSet(capacity))
      facts.claims.push({ path: ['apiServers', resource], ...settingOf(capacity), basis, rank: INFERRED });
  }
}
