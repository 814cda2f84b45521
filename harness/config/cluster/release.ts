import { RELEASE_NAMES, parseRelease, type Release } from '../../../model/versions.ts';
import { InputError } from '../../io/input-error.ts';
import { quote } from '../../io/suggest.ts';
import { problemsIn, type Fault } from '../../io/validate.ts';
import { documentOf, type InputDocument } from '../../io/yaml.ts';
import type { Cluster } from './cluster.ts';

/** A cluster is plain data, so the file that it came from is kept beside it, for errors found later. */
const origins = new WeakMap<Cluster, InputDocument>();

export function withOrigin(cluster: Cluster, document: InputDocument): Cluster {
  origins.set(cluster, document);
  return cluster;
}

export function originOf(cluster: Cluster): InputDocument {
  return origins.get(cluster) ?? documentOf(cluster);
}

export function refusal(cluster: Cluster, faults: readonly Fault[]): InputError {
  return new InputError(problemsIn(originOf(cluster), faults));
}

export function outOfRange(version: string): string {
  return `${quote(version)} is not among the modeled releases, ${RELEASE_NAMES[0]} to ${RELEASE_NAMES.at(-1)}`;
}

/** A file may name any release, so that an old cluster can be checked on a new one. These cannot be run. */
export function releaseFaults({ kubernetesVersion, kubelet }: Cluster): Fault[] {
  const named = [
    { path: ['kubernetesVersion'], version: kubernetesVersion },
    { path: ['kubelet', 'version'], version: kubelet?.version },
  ];
  return named.flatMap(({ path, version }) =>
    version === undefined || parseRelease(version) ? [] : [{ path, message: outOfRange(version) }],
  );
}

export function releasesOf(cluster: Cluster): { release: Release; kubeletRelease: Release } {
  const release = parseRelease(cluster.kubernetesVersion);
  const kubeletRelease = parseRelease(cluster.kubelet?.version ?? cluster.kubernetesVersion);
  if (!release || !kubeletRelease) throw refusal(cluster, releaseFaults(cluster));
  const clientWatchList = cluster.kubelet?.featureGates?.WatchListClient ?? kubeletRelease.clientWatchList;
  return { release, kubeletRelease: { ...kubeletRelease, clientWatchList } };
}

/** For a release named on the command line or in a call. */
export function releaseNamed(version: string): Release {
  const release = parseRelease(version);
  if (!release) throw new InputError(outOfRange(version));
  return release;
}

/** Every minor release from one to the other, both included; none if the second is the older. */
export function releasesFrom(from: string, to: string): string[] {
  const [first, last] = [from, to].map((version) => RELEASE_NAMES.indexOf(releaseNamed(version).name));
  return RELEASE_NAMES.slice(first, last + 1);
}
