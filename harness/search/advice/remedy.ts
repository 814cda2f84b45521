import type { Draft } from 'immer';
import type { Setup } from '../../../model/setup.ts';
import type { ClientSpec, Cluster } from '../../config/cluster/cluster.ts';

/** One change that an operator could make. Whether it helps is found out by trying it. */
export interface Candidate {
  readonly title: string;
  apply(cluster: Draft<Cluster>): void;
}

export interface Case {
  readonly cluster: Cluster;
  readonly setup: Setup;
  /** The clients, or components, that the violation blames. */
  readonly offenders: readonly string[];
  /** Of those, the one that its story is about. */
  readonly worst?: string;
}

/** The candidates of one kind that make sense for a case; often none. */
export type Proposer = (given: Case) => Candidate[];

export function setServerFlags(cluster: Draft<Cluster>, flags: Record<string, string>): void {
  Object.assign(((cluster.apiServers ??= {}).flags ??= {}), flags);
}

export function setEtcdFlags(cluster: Draft<Cluster>, flags: Record<string, string>): void {
  Object.assign(((cluster.etcd ??= {}).flags ??= {}), flags);
}

/** The user's clients that are blamed. When only a component is, any of them may be the cause. */
export function suspects({ cluster, setup, offenders }: Case): ClientSpec[] {
  const blamesClient = setup.clients.some(({ name }) => offenders.includes(name));
  return (cluster.clients ?? []).filter(({ name }) => !blamesClient || offenders.includes(name));
}

export function eachOf(cluster: Draft<Cluster>, clients: readonly ClientSpec[]): Draft<ClientSpec>[] {
  return (cluster.clients ?? []).filter(({ name }) => clients.some((client) => client.name === name));
}
