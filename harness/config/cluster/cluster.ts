import type { z } from 'zod';
import type { Manifest } from './manifests.ts';
import type { clusterSchema } from './schema.ts';

/** A cluster file once its fields have been checked, with paths still in it. */
export type ClusterFile = z.output<typeof clusterSchema>;

/**
 * A checked cluster file in the file's own form: plain data, with its add-ons, manifests and profiles inlined,
 * quantities as they were written, and no defaults filled in.
 */
export type Cluster = Omit<ClusterFile, 'addons' | 'manifests'> & { manifests?: Manifest[] };

/** As a program may write one: like a file, it can leave out what kind of thing it is. */
export type WrittenCluster = Omit<Cluster, 'apiVersion' | 'kind'> &
  Partial<Cluster> &
  Pick<ClusterFile, 'addons'>;

export type ClientSpec = NonNullable<Cluster['clients']>[number];
export type ResourceSpec = NonNullable<Cluster['resources']>[string];
export type WebhookSpec = NonNullable<Cluster['webhooks']>[string];
export type TargetSpec = Omit<NonNullable<ClientSpec['informers']>[number], 'reconcile'>;
export type StoreSpec = Omit<NonNullable<Cluster['etcd']>, 'version' | 'overrides'>;
