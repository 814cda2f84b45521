/** A cluster also runs the etcd of its applications, and may host the control planes of other clusters. */
import { quote } from '../../io/suggest.ts';
import { podCountOf, warnAt, type Facts, type Workload } from './facts.ts';

/** Takes back what every workload has said that is no part of this control plane. */
export function settleWorkloads(facts: Facts): void {
  const { workloads } = facts;
  const onNodes = new Set(workloads.filter(({ isSystem }) => isSystem).map(({ component }) => component));
  if (facts.stacked.length > 0) onNodes.add('etcd');
  // Among the workloads of a whole cluster, an apiserver outside kube-system is a guest, though no other is seen.
  const isWholeCluster =
    facts.pods.namespaces.has('kube-system') ||
    podCountOf(facts) > 0 ||
    facts.addons.some(({ namespace }) => namespace === 'kube-system');
  const hostedIn =
    isWholeCluster || onNodes.has('kube-apiserver')
      ? undefined
      : workloads.find(({ component }) => component === 'kube-apiserver')?.namespace;
  const belongs = ({ isSystem, component, namespace }: Workload): boolean =>
    isSystem || (namespace === '' ? !onNodes.has(component) : namespace === hostedIn);

  const strangers = workloads.filter((workload) => !belongs(workload));
  const said = new Set<unknown>(strangers.flatMap(({ pieces }) => pieces));
  facts.flagSets = facts.flagSets.filter((piece) => !said.has(piece));
  facts.claims = facts.claims.filter((piece) => !said.has(piece));
  facts.sightings = facts.sightings.filter((piece) => !said.has(piece));

  const keyOf = ({ place, component, namespace }: Workload): string =>
    [place.file, component, namespace].join();
  for (const { place, component, namespace } of new Map(strangers.map((one) => [keyOf(one), one])).values()) {
    const where = namespace === '' ? 'here' : `in the namespace ${quote(namespace)}`;
    warnAt(facts, place, `the ${component} ${where} is not this control plane's, and is passed over`);
  }
}
