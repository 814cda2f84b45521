/** Harm that stock components do with their default settings. docs/evidence/upstream-faults.md has a section for each. */
import { MINUTE } from '../../model/kernel/units.ts';
import type { ServerSetup } from '../../model/setup.ts';
import { gatesOf, type GateName } from '../../model/versions.ts';
import type { Sign } from '../../properties/signs.ts';

interface Symptoms {
  readonly server: ServerSetup;
  readonly signs: readonly Sign[];
  /** The offender is one of the user's own clients. */
  readonly isUsers: boolean;
  /** How it lists and watches is client-go's doing. */
  readonly isClientGo: boolean;
}

export interface UpstreamFault {
  readonly name: string;
  /** Those that report it. The first is nearest to the cause. */
  readonly properties: readonly string[];
  readonly wayOut: string;
  /** In its place for a provider's users, where it takes a change to the control plane. */
  readonly managedWayOut?: string;
  shows(symptoms: Symptoms): boolean;
}

/** A gate that the user turned off is the configuration's fault. */
function lacksByDefault({ behavior: { release, gates } }: ServerSetup, gate: GateName): boolean {
  return !gates[gate] && !gatesOf(release)[gate];
}

const ONLY_THE_PROVIDER = 'Only the provider can change this.';

export const UPSTREAM_FAULTS: readonly UpstreamFault[] = [
  {
    name: 'A cold cache of services ends the server',
    properties: ['servers-stay-up'],
    wayOut:
      'Restart the apiservers one at a time, so that the others serve meanwhile. --watch-cache-sizes=services#0 prevents it, but sends every list and watch of services to etcd.',
    managedWayOut: ONLY_THE_PROVIDER,
    shows: ({ signs }) => signs.includes('failed-start'),
  },
  {
    name: 'Paged lists loop on 410',
    properties: ['eventual-convergence'],
    wayOut:
      'Restart the client once the cache is warm, or start its informers with streaming lists (WatchListClient, and WatchList on the apiservers).',
    managedWayOut: 'Restart the client once the cache is warm.',
    shows: ({ signs, isClientGo }) => isClientGo && signs.includes('relist-loop'),
  },
  {
    name: 'Lists go to etcd while a cache is cold',
    properties: ['bounded-etcd-load'],
    wayOut: 'Upgrade to 1.31 or later, where a cold cache answers 429.',
    shows: ({ server, isClientGo }) =>
      isClientGo && lacksByDefault(server, 'ResilientWatchCacheInitialization'),
  },
  {
    name: 'Consistent lists go to etcd',
    properties: ['reads-hit-the-cache'],
    wayOut: 'Upgrade to 1.31 or later, with etcd 3.5.13 or later.',
    shows: ({ server, isUsers }) => !isUsers && lacksByDefault(server, 'ConsistentListFromCache'),
  },
  {
    name: 'A cache that lags sends its lists to etcd',
    properties: ['bounded-etcd-load', 'reads-hit-the-cache'],
    wayOut:
      'From 1.37, turn on ConsistentListFromCacheSkipTimeoutFallback, which answers those lists with 429.',
    managedWayOut: ONLY_THE_PROVIDER,
    shows: ({ server, signs }) =>
      signs.includes('lagging-cache') &&
      server.behavior.consistentLists &&
      server.behavior.release.staleListFallsBack,
  },
  {
    name: 'Waiting for a cold cache holds seats',
    properties: ['no-seat-starvation', 'fair-queue-isolation', 'heartbeats-survive'],
    wayOut: 'Upgrade to 1.31 or later, where a cold cache answers 429.',
    shows: ({ server, signs }) =>
      signs.includes('cold-cache') && lacksByDefault(server, 'ResilientWatchCacheInitialization'),
  },
  {
    name: 'Lists cost one seat after a slow start',
    properties: ['servers-stay-up', 'fair-queue-isolation', 'heartbeats-survive'],
    wayOut:
      'Give the levels that may list much a borrowingLimitPercent of 0, or turn off SizeBasedListCostEstimate.',
    managedWayOut: 'Give the levels that may list much a borrowingLimitPercent of 0.',
    shows: ({ server, signs, isUsers }) =>
      !isUsers && signs.includes('late-count') && server.behavior.gates.SizeBasedListCostEstimate,
  },
  {
    name: "Config maps and endpoints share the leaders' level",
    properties: ['fair-queue-isolation', 'heartbeats-survive'],
    wayOut:
      'Upgrade to 1.34 or later, or send those writes to workload-high with a FlowSchema whose matchingPrecedence is below 200.',
    shows: ({ server, signs }) =>
      signs.includes('crowded-leaders') && server.behavior.release.legacyLockSchemas,
  },
  {
    name: 'kube-proxy shares a flow with the controllers',
    properties: ['fair-queue-isolation'],
    wayOut:
      "Send kube-proxy's service account to workload-low, with a FlowSchema whose matchingPrecedence is below 900.",
    shows: ({ signs, isUsers }) => !isUsers && signs.includes('crowded-controllers'),
  },
  {
    name: "Events share the nodes' level",
    properties: ['events-isolated'],
    wayOut:
      "Send the nodes' events to workload-low, with a FlowSchema whose matchingPrecedence is below 500.",
    shows: ({ signs }) => signs.includes('crowded-nodes'),
  },
  {
    name: 'A server is ready before its caches are warm',
    properties: ['ready-means-warm'],
    wayOut:
      'From 1.31, turn on WatchCacheInitializationPostStartHook, and set --storage-initialization-timeout above the slowest fill. Then restart the apiservers one at a time.',
    managedWayOut: ONLY_THE_PROVIDER,
    shows: ({ server }) =>
      server.behavior.gates.WatchCacheInitializationPostStartHook
        ? server.storageInitializationTimeout >= MINUTE
        : lacksByDefault(server, 'WatchCacheInitializationPostStartHook'),
  },
  {
    name: 'Readiness keeps every server out at once',
    properties: ['heartbeats-survive'],
    wayOut: 'Restart the apiservers one at a time.',
    managedWayOut: ONLY_THE_PROVIDER,
    shows: ({ signs, isUsers }) => !isUsers && signs.includes('slow-start'),
  },
  {
    name: 'A list at version 0 goes back in time',
    properties: ['no-time-travel'],
    wayOut:
      'Start informers with streaming lists (WatchListClient, and WatchList on the apiservers), as clients do from 1.35.',
    managedWayOut: 'Start informers with streaming lists, as clients do from 1.35.',
    shows: ({ isClientGo }) => isClientGo,
  },
];
