/** The database file: its growth, its quota, and the limits on a single write. */
import { KIB, MIB, MILLISECOND, SECOND, type Micros } from '../kernel/units.ts';
import type { Cause } from '../protocol.ts';
import type { StoreSetup } from '../setup.ts';
import type { Store } from './store.ts';

/** What etcd's quota reckons for an entry beyond its value. */
export const ENTRY_OVERHEAD = 256;
const CLIENT_SEND_LIMIT = 2 * MIB;
const GRPC_OVERHEAD = 512 * KIB;

export function usedBytes(store: Store): number {
  return store.liveBytes + store.supersededBytes - store.freedBytes;
}

/** The first limit between an apiserver and Raft that a value of this size is over. */
export function sizeLimitBroken(setup: StoreSetup, bytes: number): Cause {
  if (bytes > CLIENT_SEND_LIMIT) return 'grpc-send-limit';
  if (bytes > setup.maxRequestBytes + GRPC_OVERHEAD) return 'grpc-receive-limit';
  return bytes > setup.maxRequestBytes ? 'etcd-too-large' : '';
}

/** The quota is on the file, so free pages inside it do not help (`Quota.Available`, etcd 3.5–3.6). */
export function exceedsQuota(store: Store, setup: StoreSetup, bytes: number): boolean {
  return setup.quotaBytes > 0 && store.fileBytes + bytes + ENTRY_OVERHEAD >= setup.quotaBytes;
}

/** Takes the next revision for a write that replaces `oldBytes` by `newBytes`; 0 is no value. */
export function takeRevision(store: Store, oldBytes: number, newBytes: number): number {
  const replaced = oldBytes > 0 ? oldBytes + ENTRY_OVERHEAD : 0;
  store.liveBytes += (newBytes > 0 ? newBytes + ENTRY_OVERHEAD : 0) - replaced;
  store.supersededBytes += replaced;
  store.fileBytes = Math.max(store.fileBytes, usedBytes(store));
  return ++store.revision;
}

/** Drops the file's free pages. Nothing is served for the returned time (`backend.defrag`, etcd 3.5–3.6). */
export function defragment(store: Store, setup: StoreSetup, now: Micros): Micros {
  store.fileBytes = usedBytes(store);
  const readAndWrite = (2 * store.fileBytes * SECOND) / setup.disk.bytesPerSecond;
  store.defragmentingUntil =
    Math.max(now, store.defragmentingUntil) + Math.ceil(readAndWrite) + 100 * MILLISECOND;
  return store.defragmentingUntil - now;
}
