/** What the active faults add up to. */
import type { Micros } from '../kernel/units.ts';
import type { Setup } from '../setup.ts';

export interface StoreConditions {
  /** Every member refuses connections. */
  dead: boolean;
  withoutQuorum: boolean;
  /** The least that an fsync takes. */
  fsync: Micros;
  /** How late an aggregated server answers requests, and its availability probe. */
  delay: Micros;
  discoveryDelay: Micros;
}

export interface Conditions {
  /** By server: it is cut off from etcd. */
  cutServers: boolean[];
  cutClients: string[];
  refusals: { client: string; resource: string; status: 403 | 404 }[];
  /** Indexes of resources. */
  failingConversions: number[];
  stores: StoreConditions[];
  webhookServices: { down: '' | 'refuses' | 'hangs'; delay: Micros }[];
}

export function indexNamed(list: readonly { readonly name: string }[], name: string): number {
  return list.findIndex((item) => item.name === name);
}

export function calmConditions({ serverCount, stores, webhookServices }: Setup): Conditions {
  return {
    cutServers: Array.from({ length: serverCount }, () => false),
    cutClients: [],
    refusals: [],
    failingConversions: [],
    stores: stores.map(() => ({ dead: false, withoutQuorum: false, fsync: 0, delay: 0, discoveryDelay: 0 })),
    webhookServices: webhookServices.map(() => ({ down: '', delay: 0 })),
  };
}
