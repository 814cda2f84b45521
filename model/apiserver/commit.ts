import { takeRevision } from '../etcd/space.ts';
import { exists } from '../objects/catalog.ts';
import { joinLatest, record } from '../objects/history.ts';
import type { Change } from '../protocol.ts';
import type { World } from '../world.ts';
import { hearChange } from './etcd-watch.ts';

/** Stores `bytes` as an object's new value, or with 0 deletes it, and tells every server. Returns the revision. */
export function commit(world: World, index: number, object: number, bytes: number, edit: boolean): number {
  const revision = commitUntold(world, index, object, bytes, edit);
  announce(world, index, 1);
  return revision;
}

/** For writes that are made in one instant, and announced together. */
export function commitUntold(
  world: World,
  index: number,
  object: number,
  bytes: number,
  edit: boolean,
): number {
  const resource = world.setup.resources[index];
  const collection = world.catalog.collections[index];
  const usual = resource.objectBytes;
  const oldBytes = exists(collection, object) ? (collection.sizes[object] ?? usual) : 0;
  if (bytes > 0 && bytes !== (collection.sizes[object] ?? usual)) collection.sizes[object] = bytes;
  const revision = takeRevision(world.stores[resource.store], oldBytes, bytes);
  record(world.catalog, index, {
    at: world.now,
    store: world.setup.stores[resource.store].name,
    resource: resource.name,
    revision,
    object,
    edit,
    bytes: bytes > 0 ? bytes : oldBytes,
    deletes: bytes === 0,
  });
  return revision;
}

/** Tells every server of a resource's latest `count` commits. */
export function announce(world: World, index: number, count: number): void {
  const collection = world.catalog.collections[index];
  if (count === 1) tell(world, index, collection.log[collection.log.length - 1]);
  else for (const change of joinLatest(collection, count)) tell(world, index, change);
}

function tell(world: World, index: number, change: Change): void {
  world.observations.push(change);
  for (const server of world.servers) hearChange(world, server, index, change);
}
