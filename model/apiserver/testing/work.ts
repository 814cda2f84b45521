/** The measured costs, in the amounts that the tests' lab uses. */
import { amountFor, SERVER_COST, STORE_COST, type Price } from '../costs.ts';
import { OBJECT_COSTS } from '../measured.ts';

export const { fields: FIELDS, bytes: BYTES, custom: CUSTOM } = OBJECT_COSTS;

/** By default of the lab's megabyte. */
export function workOf(price: Price, objects = 100, objectBytes = 10_000) {
  return objects * amountFor(price.work, objectBytes);
}

export function rangeWork(bytes = 1_000_000, keys = 100) {
  return STORE_COST.read + bytes * STORE_COST.readByte + keys * STORE_COST.walkKey;
}

export const READ = STORE_COST.read;
export const REQUEST = workOf(SERVER_COST.request, 1);
/** All the lab's pods from a 1.34 cache. */
export const POD_LIST = REQUEST + workOf(FIELDS.protobuf.streamingList.plain);
