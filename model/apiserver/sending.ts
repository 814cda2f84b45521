/** Many objects on their way to a client: their encoding, and the pace that the reader and the server's link allow. */
import { SOCKET_BYTES } from '../cache/watchers.ts';
import { cancelJob, TIME_SLICE } from '../kernel/processor.ts';
import { SECOND, type Micros } from '../kernel/units.ts';
import type { ReplyFields } from '../protocol.ts';
import type { ResourceSetup } from '../setup.ts';
import type { World } from '../world.ts';
import { serverTask } from './answers.ts';
import { recordOf } from './callers.ts';
import {
  amountFor,
  BUFFER_GROWTH,
  costsOf,
  LEAST_COMPRESSED,
  ROUND_TRIP,
  STREAMING_SLICE,
  type EncodingCosts,
  type ListCosts,
} from './costs.ts';
import { continueAfterTask, selectionOf, type Exchange, type Task } from './exchange.ts';
import { holdMemory, spendOn } from './memory.ts';
import { SEND_BUFFER, transferTime } from './network.ts';
import { setupOf, type Server } from './server.ts';

/** Custom resources come as JSON whatever is asked for. */
export function encodingCosts(world: World, { request }: Exchange, resource: ResourceSetup): EncodingCosts {
  const costs = costsOf(resource);
  if (resource.servedBy === 'aggregated') return costs.protobuf;
  return resource.servedBy === 'crd' || recordOf(world, request.caller).json ? costs.json : costs.protobuf;
}

/** The work of answering a get. */
export function encodeOne(world: World, exchange: Exchange): Micros {
  const resource = world.setup.resources[selectionOf(world, exchange).resource];
  return spendOn(
    world,
    exchange,
    encodingCosts(world, exchange, resource).wholeList.plain,
    resource.objectBytes,
    1,
  );
}

/**
 * Answers a list. It keeps its seats and its memory until the last of it has been written, and times out
 * like any other request. `work` is what getting its objects has taken.
 */
export function sendList(
  world: World,
  server: Server,
  exchange: Exchange,
  fields: ReplyFields,
  work: Micros,
): void {
  const { request } = exchange;
  const resource = world.setup.resources[selectionOf(world, exchange).resource];
  const { objectBytes } = resource;
  const items = fields.items ?? 0;
  const { wholeList, streamingList } = encodingCosts(world, exchange, resource);
  const proxied = resource.servedBy === 'aggregated';
  const streams = setupOf(world, server).behavior.gates.StreamingCollectionEncodingToProtobuf;
  const costs = streams ? streamingList : wholeList;
  const held = items * heldForEach(resource, costs, streams);
  const isLong = items * amountFor(costs.plain.wire, objectBytes) > LEAST_COMPRESSED;
  const price = isLong && !proxied && recordOf(world, request.caller).gzip ? costs.gzip : costs.plain;
  holdMemory(server, exchange, held);
  const encoding = spendOn(world, exchange, price, objectBytes, items, held);
  const bytes = items * amountFor(price.wire, objectBytes);
  const task = sendingTask(world, server, exchange, work + encoding, bytes, 0);
  const share = streams ? streamingShare(world, exchange, price === costs.gzip) : 1;
  const slice = Math.ceil((TIME_SLICE * (work + share * encoding)) / Math.max(1, work + encoding));
  exchange.answer = fields;
  continueAfterTask(world, exchange, { ...task, slice }, 'answer-ready');
}

/** A flood from outside the fleet comes from one process. */
function streamingShare(world: World, { request }: Exchange, isCompressed: boolean): number {
  if (!isCompressed) return STREAMING_SLICE.plain;
  return recordOf(world, request.caller).spread ? STREAMING_SLICE.gzipOnOneConnection : STREAMING_SLICE.gzip;
}

function heldForEach(resource: ResourceSetup, costs: ListCosts, streams: boolean): number {
  const { servedBy, objectBytes } = resource;
  const measured = amountFor(costs.held, objectBytes);
  if (servedBy === 'aggregated') return 0;
  if (costs === costsOf(resource).json.wholeList) return measured * BUFFER_GROWTH;
  // A streaming list holds shallow copies of built-in objects, and small objects have small structs.
  return streams && servedBy === 'built-in' ? Math.min(measured, objectBytes) : measured;
}

/**
 * The work, and the wait until all but the `tail` that the connection buffers has been read. `readingTime`
 * is the least that the client takes over all of it. The link is shared among those who send at the outset.
 */
export function sendingTask(
  world: World,
  server: Server,
  exchange: Exchange,
  work: Micros,
  bytes: number,
  readingTime: Micros,
): Task {
  const { at, timeout, caller } = exchange.request;
  const link = setupOf(world, server).bytesPerSecond;
  const wanted = Math.min(link, recordOf(world, caller).bytesPerSecond || link);
  const crowding = Math.max(1, (server.sendingRate + exchange.count * wanted) / link);
  const time = Math.max(readingTime, (bytes * crowding * SECOND) / wanted);
  const lossy = transferTime(world, bytes);
  if (Math.max(time, lossy) < ROUND_TRIP) return serverTask(world, exchange, work);
  exchange.sendingRate =
    exchange.count * Math.ceil(Math.min(wanted, (bytes * SECOND) / Math.max(readingTime, work)));
  server.sendingRate += exchange.sendingRate;
  // A client that gives up first has to be told so, and an answer that is on its way cannot be called back.
  const arrives = timeout === 0 || world.now + lossy + time < at + timeout;
  const buffered =
    Math.floor(time * Math.min(1, SOCKET_BYTES / bytes)) + lossy - transferTime(world, bytes - SEND_BUFFER);
  exchange.tail = arrives ? buffered : 0;
  return serverTask(world, exchange, work, lossy + time - exchange.tail);
}

/** A write to a stream that has ended fails, and so ends the encoding too. */
export function stopSending(world: World, server: Server, exchange: Exchange): void {
  if (exchange.sendingRate === 0) return;
  server.sendingRate -= exchange.sendingRate;
  exchange.sendingRate = 0;
  const kind = exchange.stream === null ? 'answer-ready' : 'initial-events-written';
  cancelJob(world, server.processor, kind, exchange.slot, exchange.request.id);
}
