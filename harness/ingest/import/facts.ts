/** Everything that the files say, each piece with its place, before any of it is weighed. */
import type { Component } from '../../config/cluster/flags/index.ts';
import type { Problem } from '../../io/input-error.ts';
import type { InputDocument, Place } from '../../io/yaml.ts';
import { startTraffic, type Traffic } from './traffic.ts';

export type { Component };

export interface Setting {
  readonly value: string;
  readonly place: Place;
}

export interface Flag extends Setting {
  /** Without dashes in front. */
  readonly name: string;
  /** What says so, when the flag itself is not written there. */
  readonly basis?: string;
}

/** The flags that one place gives to one process, in the order written. */
export interface FlagSet {
  readonly component: Component;
  readonly flags: readonly Flag[];
  /** All that the process gets, unlike a patch or an environment file, which others may add to. */
  readonly whole?: boolean;
  /** Worked out from metrics, so that any flag that is written down outranks it. */
  readonly inferred?: boolean;
  /** An etcd that holds only events. */
  readonly forEvents?: boolean;
}

/** A value that was measured on the running cluster outranks a stated one, and that an inferred one. */
export const INFERRED = 0;
export const STATED = 1;
export const MEASURED = 2;

/** A value for one field of the cluster file. */
export interface Claim {
  readonly path: readonly string[];
  readonly value: string | number | readonly string[];
  readonly place: Place;
  /** What in that place says so, such as `the image tag`. */
  readonly basis: string;
  readonly rank: number;
}

/** One running instance of something that is counted, such as a node. */
export interface Sighting {
  readonly what: 'node' | 'apiserver' | 'etcd member';
  readonly identity: string;
  readonly place: Place;
}

export interface Facts {
  readonly flagSets: FlagSet[];
  readonly claims: Claim[];
  readonly sightings: Sighting[];
  /** Shell and systemd variables by file. They serve only to fill in flags that name them. */
  readonly variables: Map<string | undefined, Map<string, string>>;
  /** FlowSchemas, priority levels, APIServices and CRDs. */
  readonly objects: InputDocument[];
  readonly clusterFiles: { readonly file: string; readonly document: InputDocument }[];
  /** Files in folders that are of no known form. */
  readonly passedOver: string[];
  readonly traffic: Traffic;
  readonly warnings: Problem[];
}

export function startFacts(): Facts {
  return {
    flagSets: [],
    claims: [],
    sightings: [],
    variables: new Map(),
    objects: [],
    clusterFiles: [],
    passedOver: [],
    traffic: startTraffic(),
    warnings: [],
  };
}

/** How many pieces it holds, which tells whether a file gave any. */
export function sizeOf(facts: Facts): number {
  const { flagSets, claims, sightings, objects, traffic } = facts;
  return [flagSets, claims, sightings, objects, traffic.logs].reduce(
    (size, pieces) => size + pieces.length,
    0,
  );
}

export function warnAt(facts: Facts, { file, line }: Place, message: string): void {
  facts.warnings.push({ file, line, message });
}

export function setVariable(facts: Facts, name: string, { value, place }: Setting): void {
  const own = facts.variables.get(place.file) ?? new Map<string, string>();
  facts.variables.set(place.file, own.set(name, value));
}

/** Claims the version in a tag or a field: `v1.33.4-eks-1` says 1.33.4. Anything else says nothing. */
export function claimVersion(
  facts: Facts,
  of: Component | 'kubelet',
  { value, place }: Setting,
  basis: string,
  rank = STATED,
): void {
  const pattern =
    of === 'etcd' ? /^v?([23]\.\d+(?:\.\d+)?)(?![\d.])/ : /^(?:v|\w+-)?(1\.\d+(?:\.\d+)?)(?!\d)/;
  const version = pattern.exec(value.trim())?.[1];
  const path = of === 'kube-apiserver' ? ['kubernetesVersion'] : [of, 'version'];
  if (version !== undefined) facts.claims.push({ path, value: version, place, basis, rank });
}

export function claimImage(facts: Facts, of: Component | 'kubelet', { value, place }: Setting): void {
  const tag = /:([^:/@]+)(?:@.*)?$/.exec(value.replace(/@.*/, ''))?.[1] ?? '';
  claimVersion(facts, of, { value: tag, place }, 'the image tag');
}
