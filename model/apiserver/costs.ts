/**
 * What work costs, in microseconds of one core and in bytes. All of these are estimates, and
 * docs/evidence/fidelity.md says what each rests on. The ratios between kinds of list are recorded.
 */
import { GIB, KIB, MILLISECOND } from '../kernel/units.ts';
import type { ResourceSetup } from '../setup.ts';

export const ROUND_TRIP = MILLISECOND;

export const SERVER_COST = {
  request: 300,
  /** Admission, field management and validation. */
  write: 1200,
  handshake: 2000,
  encodeByte: 0.0033,
  decodeByte: 0.0083,
  proxyByte: 0.001,
  /** Testing one cached object against a selector. */
  filterObject: 0.4,
  deliverEvent: 10,
  handOffs: 2,
};

export const STORE_COST = {
  read: 170,
  /** On each member. */
  write: 160,
  readByte: 0.0037,
  walkKey: 0.1,
  readHandOffs: 2,
  writeHandOffs: 4,
};

export const MEMORY = {
  idleServer: GIB / 2,
  watch: 64 * KIB,
  /** Decoded objects, as a multiple of their stored size. */
  decodedFactor: 3,
};

/** Custom resources are JSON and have no generated codecs. */
const CUSTOM_RESOURCE_FACTOR = 3;

export function encodeCost(resource: ResourceSetup, objects: number): number {
  const perByte = resource.servedBy === 'aggregated' ? SERVER_COST.proxyByte : SERVER_COST.encodeByte;
  return objects * resource.objectBytes * perByte * codecFactor(resource);
}

export function decodeCost(resource: ResourceSetup, objects: number): number {
  if (resource.servedBy === 'aggregated') return 0;
  return objects * resource.objectBytes * SERVER_COST.decodeByte * codecFactor(resource);
}

function codecFactor({ servedBy }: ResourceSetup): number {
  return servedBy === 'crd' ? CUSTOM_RESOURCE_FACTOR : 1;
}
