/** The resources that kube-apiserver stores, by group. A `!` marks one that is cluster-scoped. */
const PLURALS = {
  '': `pods nodes! services events configmaps secrets endpoints namespaces! serviceaccounts limitranges
    persistentvolumes! persistentvolumeclaims podtemplates replicationcontrollers resourcequotas`,
  apps: 'deployments replicasets statefulsets daemonsets controllerrevisions',
  batch: 'jobs cronjobs',
  autoscaling: 'horizontalpodautoscalers',
  policy: 'poddisruptionbudgets',
  'admissionregistration.k8s.io': `mutatingwebhookconfigurations! validatingwebhookconfigurations!
    mutatingadmissionpolicies! mutatingadmissionpolicybindings!
    validatingadmissionpolicies! validatingadmissionpolicybindings!`,
  'apiextensions.k8s.io': 'customresourcedefinitions!',
  'apiregistration.k8s.io': 'apiservices!',
  'certificates.k8s.io': 'certificatesigningrequests! clustertrustbundles! podcertificaterequests',
  'coordination.k8s.io': 'leases leasecandidates',
  'discovery.k8s.io': 'endpointslices',
  'flowcontrol.apiserver.k8s.io': 'flowschemas! prioritylevelconfigurations!',
  'internal.apiserver.k8s.io': 'storageversions!',
  'networking.k8s.io': 'ingresses ingressclasses! networkpolicies ipaddresses! servicecidrs!',
  'node.k8s.io': 'runtimeclasses!',
  'rbac.authorization.k8s.io': 'roles rolebindings clusterroles! clusterrolebindings!',
  'resource.k8s.io': 'deviceclasses! devicetaintrules! resourceclaims resourceclaimtemplates resourceslices!',
  'scheduling.k8s.io': 'priorityclasses!',
  'storage.k8s.io': `storageclasses! csidrivers! csinodes! csistoragecapacities volumeattachments!
    volumeattributesclasses!`,
  'storagemigration.k8s.io': 'storageversionmigrations!',
};

export const LEASES = 'leases.coordination.k8s.io';
export const ALWAYS_PRESENT = ['pods', 'nodes', 'services', 'events', LEASES];

/** Whether each is cluster-scoped, by its full name. */
export const BUILT_IN_RESOURCES: ReadonlyMap<string, { clusterScoped: boolean }> = new Map(
  Object.entries(PLURALS).flatMap(([group, plurals]) =>
    plurals.split(/\s+/).map((word) => {
      const plural = word.replace('!', '');
      return [group ? `${plural}.${group}` : plural, { clusterScoped: word !== plural }] as const;
    }),
  ),
);

const FULL_NAMES = new Map([
  ...[...BUILT_IN_RESOURCES.keys()].map((name) => [splitName(name).plural, name] as const),
  // Both groups of events are one collection in etcd.
  ['events.events.k8s.io', 'events'],
]);

/** `leases` is `leases.coordination.k8s.io`. Any name that is not a short form stays as it is. */
export function fullName(name: string): string {
  return FULL_NAMES.get(name) ?? name;
}

export function splitName(name: string): { plural: string; group: string } {
  const dot = name.indexOf('.');
  return dot < 0 ? { plural: name, group: '' } : { plural: name.slice(0, dot), group: name.slice(dot + 1) };
}

export function isBuiltInGroup(group: string): boolean {
  return Object.hasOwn(PLURALS, group);
}

export const RESOURCE_NAME = /^[a-z\d][a-z\d-]{0,62}(\.[a-z\d][a-z\d-]{0,62}){0,20}$/;
