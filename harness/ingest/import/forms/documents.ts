/** Tells YAML and JSON documents apart by their content, and hands each to the reader of its form. */
import { MODELED_FLAGS } from '../../../config/cluster/flags/index.ts';
import { unmodeledKind } from '../../../config/cluster/unmodeled.ts';
import { formatDuration } from '../../../io/quantities.ts';
import { closest, quote } from '../../../io/suggest.ts';
import { isRecord, objectsOf, type InputDocument } from '../../../io/yaml.ts';
import { embeddedDocuments } from '../embedded.ts';
import { at, entriesOf, isSet, itemsOf, settingOf, textAt, textOf } from '../fields.ts';
import { flagsInField } from '../flag-syntax.ts';
import { claimVersion, MEASURED, warnAt, type Facts } from '../facts.ts';
import { readControlPlane } from './cluster-api.ts';
import { readLooseFlags } from './command-line.ts';
import * as distributions from './distributions.ts';
import { readDruidEtcd, readShoot } from './gardener.ts';
import { readClusterConfiguration, readKindCluster } from './kubeadm.ts';
import { readNode } from './node.ts';
import { candidatesIn, readWorkload } from './pod.ts';
import { readK3dCluster, readRancherCluster, readRancherConfig } from './rancher.ts';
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
    (facts, object) => facts.objects.push(withoutSchemas(object)),
  ],
  [
    /^(admissionregistration\.k8s\.io)?\/(Mutating|Validating)WebhookConfiguration$/,
    (facts, object) => facts.objects.push(object),
  ],
  [/^(v1|apps|)\/(Pod|Deployment|StatefulSet|DaemonSet)$/, readWorkload],
  [/^v1\/Node$/, readNode],
  [/^v1\/ConfigMap$/, readConfigMap],
  [/^(kubeadm\.k8s\.io)?\/ClusterConfiguration$/, readClusterConfiguration],
  [/^controlplane\.cluster\.x-k8s\.io\/|\/(Kubeadm|RKE2|KThrees)ControlPlane(Template)?$/, readControlPlane],
  [/^core\.gardener\.cloud\/Shoot$/, readShoot],
  [/^druid\.gardener\.cloud\/Etcd$/, readDruidEtcd],
  [/^kind\.(x-k8s|sigs\.k8s)\.io\/Cluster$/, readKindCluster],
  [/^kops(\.k8s\.io)?\/Cluster$/, distributions.readKopsCluster],
  [/^kops(\.k8s\.io)?\/InstanceGroup$/, distributions.readKopsInstanceGroup],
  [
    /^v1alpha1\/KubeAPIServerConfig$/,
    (facts, config) => distributions.readTalosComponent(facts, 'kube-apiserver', config),
  ],
  [/\/KubeAPIServerConfig$/, distributions.readOpenShiftConfig],
  [/^operator\.openshift\.io\/(KubeAPIServer|Etcd)$/, distributions.readOpenShiftOperator],
  [/^provisioning\.cattle\.io\/Cluster$/, readRancherCluster],
  [/^k3d\.io\/Simple$/, readK3dCluster],
];

/** A support bundle has objects as client-go decodes them, without their type. A field tells it. */
const TYPES_BY_FIELD = [
  ['spec.containers', 'v1', 'Pod'],
  ['status.nodeInfo', 'v1', 'Node'],
  ['spec.names.plural', 'apiextensions.k8s.io/v1', 'CustomResourceDefinition'],
  ['spec.groupPriorityMinimum', 'apiregistration.k8s.io/v1', 'APIService'],
  ['spec.priorityLevelConfiguration', 'flowcontrol.apiserver.k8s.io/v1', 'FlowSchema'],
  ['spec.limited', 'flowcontrol.apiserver.k8s.io/v1', 'PriorityLevelConfiguration'],
];

const KINDS = ['Pod', 'ClusterConfiguration', 'APIService', 'CustomResourceDefinition', 'FlowSchema'];
const OWN_KINDS = ['Profile', 'Result'];

const RANCHER_KEY =
  /^((kube-[a-z-]+|etcd|kubelet)-arg\+?|write-kubeconfig-mode|tls-san|cluster-init|datastore-endpoint|flannel-backend|etcd-(snapshot-.*|expose-metrics)|cni|disable|node-taint|control-plane-resource-limits\+?)$/;
const ETCD_KEY =
  /^((listen|advertise)-(client|peer)-urls|initial-cluster.*|(client|peer)-transport-security)$/;

/** False when it is of no known form. Kubernetes objects of other kinds are known, and passed over. */
export function readDocument(facts: Facts, document: InputDocument): boolean {
  const items = itemsOf(document);
  const isFlagList =
    items.length > 0 && items.every((item) => textOf(item) !== '' || isSet(at(item, 'value')));
  if (isFlagList) return readLooseFlags(facts, flagsInField(document));
  const known = objectsOf(document).map(
    (object) => isRecord(object.value) && readObject(facts, withType(object)),
  );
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

/** True for a Kubernetes object from which nothing is taken. */
export function isUnrelated(object: InputDocument): boolean {
  if (textAt(object, 'kind') === '' || clusterIn(object)) return false;
  const read = readerOf(object);
  if (read === readWorkload) return candidatesIn(object).length === 0;
  return read === readConfigMap ? configsIn(object).length === 0 : read === undefined;
}

function readerOf(object: InputDocument): Reader | undefined {
  const type = `${textAt(object, 'apiVersion').split('/')[0]}/${textAt(object, 'kind')}`;
  return READERS.find(([pattern]) => pattern.test(type))?.[1];
}

function withType(object: InputDocument): InputDocument {
  if (isSet(at(object, 'kind')) || !isSet(at(object, 'metadata.uid'))) return object;
  const [, apiVersion, kind] = TYPES_BY_FIELD.find(([field]) => isSet(at(object, field))) ?? [];
  return { ...object, value: { ...(object.value as object), apiVersion, kind } };
}

/** They are nearly all of a CRD, and would be held until every file is read. */
function withoutSchemas({ value, locate }: InputDocument): InputDocument {
  const { apiVersion, kind, metadata, spec } = value as Record<string, unknown>;
  return {
    locate,
    value: { apiVersion, kind, metadata, spec: isRecord(spec) ? { ...spec, versions: [] } : spec },
  };
}

function readObject(facts: Facts, object: InputDocument): boolean {
  const kind = textAt(object, 'kind');
  const [group] = textAt(object, 'apiVersion').split('/');
  if (kind === '' && !group.startsWith('flowcontrol.')) return readUntyped(facts, object);
  const read = readerOf(object);
  read?.(facts, object);
  for (const name of unmodeledKind(kind))
    if (!facts.unmodeled.has(name)) facts.unmodeled.set(name, object.locate());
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
  const version = ['serverVersion.gitVersion', 'info.gitVersion', 'gitVersion', 'Server Version']
    .map((path) => at(object, path))
    .find(isSet);

  if (version) readVersion(facts, object, version);
  else if (has('machine', 'cluster.apiServer', 'cluster.etcd')) distributions.readTalosMachine(facts, object);
  else if (has('apiServerArguments')) distributions.readOpenShiftConfig(facts, object);
  else if (has('apiServer', 'etcd.local')) readClusterConfiguration(facts, object);
  else if (entries.some(([key]) => RANCHER_KEY.test(key))) readRancherConfig(facts, object);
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

function readVersion(facts: Facts, answer: InputDocument, version: InputDocument): void {
  claimVersion(facts, 'kube-apiserver', settingOf(version), "the server's version", MEASURED);
  const server = [at(answer, 'serverVersion'), at(answer, 'info')].find(isSet) ?? answer;
  const { value: minor, place } = settingOf(at(server, 'emulationMinor'));
  if (!(parseInt(minor) < parseInt(textAt(server, 'minor')))) return;
  const flag = { name: 'emulated-version', value: `1.${parseInt(minor)}`, place, basis: 'emulationMinor' };
  facts.flagSets.push({ component: 'kube-apiserver', flags: [flag], inferred: true });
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
function configsIn(configMap: InputDocument): [string, InputDocument][] {
  const carried = /\bkind"?: *"?(ClusterConfiguration|KubeAPIServerConfig|Pod)\b|"apiServerArguments"/;
  const isConfig = (key: string, text: string): boolean =>
    /^(config|pod)\.(yaml|json)$/.test(key) &&
    carried.test(text) &&
    /etcd|api-?server/i.test(text) &&
    !text.includes('{{');
  return entriesOf(at(configMap, 'data')).filter(
    ([key, value]) => key === 'ClusterConfiguration' || isConfig(key, textOf(value)),
  );
}

function readConfigMap(facts: Facts, configMap: InputDocument): void {
  for (const [key, value] of configsIn(configMap)) {
    const read = key === 'ClusterConfiguration' ? readClusterConfiguration : readDocument;
    for (const config of embeddedDocuments(value)) read(facts, config);
  }
}
