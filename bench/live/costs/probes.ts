/** One measurement for each thing that the model charges. */
import { once } from 'node:events';
import type { ClientHttp2Stream } from 'node:http2';
import { setTimeout as sleep } from 'node:timers/promises';
import { applyObject } from '../../../harness/lab/servers/apply.ts';
import type { ApiClient } from '../../../harness/lab/servers/client.ts';
import { gatesOf, releaseOf } from '../../../model/versions.ts';
import { untilQuiet, type Figures, type Meter } from './meter.ts';
import { bodyOf, drain, get, patchStream, updater, type Format } from './requests.ts';
import type { Rig } from './rig.ts';
import { nameOf, type Stored } from './seed.ts';
import { definition } from './specimens.ts';

export const READER = { name: 'reader' };
const PLAIN: Format = { encoding: 'protobuf', gzip: false };
const AT_ONCE = 8;
const WATCHERS = 100;
const CONNECTIONS = 300;
const WATCHES = 1000;
const DEFINITIONS = 20;
const IDLE_SECONDS = 10;
const PAGE = 500;
/** Compressed, a streaming list cannot be searched for its end, so it is taken to end with a silence. */
const SILENCE_MS = 150;

export interface Bench {
  readonly rig: Rig;
  readonly meter: Meter;
  /** Not an administrator, so that flow control has its share of the work. */
  readonly client: ApiClient;
  record(probe: string, observed: Figures): void;
}

const several = <Value>(length: number, make: (index: number) => Promise<Value>): Promise<Value[]> =>
  Promise.all(Array.from({ length }, (_, index) => make(index)));

function formatsOf({ resource }: Stored): [name: string, format: Format][] {
  const encodings = resource.endsWith('example.com') ? (['json'] as const) : (['protobuf', 'json'] as const);
  return encodings.flatMap((encoding): [string, Format][] => [
    [encoding, { encoding, gzip: false }],
    [`${encoding}+gzip`, { encoding, gzip: true }],
  ]);
}

async function list(client: ApiClient, url: string, format: Format): Promise<number> {
  const { status, bytes, start } = await drain(get(client, url, format));
  if (status !== 200) throw new Error(`GET ${url}: ${status} ${start.toString()}`);
  return bytes;
}

async function opened(stream: ClientHttp2Stream): Promise<ClientHttp2Stream> {
  await once(stream, 'response');
  return stream;
}

async function initialEvents(client: ApiClient, url: string, format: Format): Promise<number> {
  const stream = get(client, url, format);
  const drained = drain(stream);
  await once(stream, 'data');
  const silence = setTimeout(() => stream.close(), SILENCE_MS);
  stream.on('data', () => silence.refresh());
  return (await drained).bytes;
}

/** A version from before the server started, which only etcd can serve. */
const fromEtcd = (url: string, revision: string): string =>
  `${url}?resourceVersion=${revision}&resourceVersionMatch=Exact`;

export async function probeLists(
  bench: Bench,
  stored: Stored,
  units: number,
  revision: string,
): Promise<void> {
  const { rig, meter, client, record } = bench;
  const { url } = stored;
  const measure = async (probe: string, read: () => Promise<number>): Promise<void> =>
    record(probe, await meter.each(async () => ({ units, bytes: await read() })));
  const compressesStreams = gatesOf(releaseOf(rig.release)).WatchListCompression;
  const streamingList = '&sendInitialEvents=true&resourceVersionMatch=NotOlderThan&allowWatchBookmarks=true';
  const watch = `${url}?watch=true&resourceVersion=0${compressesStreams ? streamingList : ''}`;
  for (const [name, format] of formatsOf(stored)) {
    await measure(`list ${name}`, () => list(client, `${url}?resourceVersion=0`, format));
    if (compressesStreams || !format.gzip)
      await measure(`stream ${name}`, () => initialEvents(client, watch, format));
  }
  await measure('filter', () => list(client, `${url}?resourceVersion=0&labelSelector=absent`, PLAIN));
  await measure('scan', () => list(client, `${fromEtcd(url, revision)}&labelSelector=absent`, PLAIN));
  const page = `${fromEtcd(url, revision)}&limit=${PAGE}`;
  record('page', await meter.each(async () => ({ units: PAGE, bytes: await list(client, page, PLAIN) })));
}

/** What a list holds while its reader takes nothing. */
export async function probeSlowReaders(
  bench: Bench,
  stored: Stored,
  units: number,
  revision: string,
): Promise<void> {
  const { rig, meter, record } = bench;
  const client = rig.connect({ name: 'admin', groups: ['system:masters'] }, { wide: false });
  let { live: before } = await meter.settle();
  const hold = async (probe: string, url: string, format: Format): Promise<void> => {
    await opened(get(client, url, format));
    const { live } = await meter.settle();
    record(probe, { live: (live - before) / units });
    before = live;
  };
  const plain = formatsOf(stored).filter(([, { gzip }]) => !gzip);
  for (const [name, format] of plain) await hold(`hold ${name}`, `${stored.url}?resourceVersion=0`, format);
  await hold('hold from etcd', fromEtcd(stored.url, revision), PLAIN);
  client.close();
  await meter.collect();
}

export async function probeWrites({ rig, meter, client, record }: Bench, stored: Stored): Promise<void> {
  const urlOf = (copy: number): string => `${stored.url}/${nameOf(stored, copy)}`;
  const updates = await several(AT_ONCE, (copy) => updater(client, urlOf(copy)));
  let writes = 0;
  const writeAll = async (write: (copy: number) => Promise<unknown>): Promise<{ units: number }> => {
    writes += (await several(AT_ONCE, write)).length;
    return { units: AT_ONCE };
  };
  const update = (copy: number): Promise<void> => updates[copy]();
  // The first writes of a resource build its field manager.
  await writeAll(update);
  const { live: before } = await meter.settle();
  writes = 0;
  const alone = await meter.each(() => writeAll(update));
  record('update', alone);
  record(
    'patch',
    await meter.each(() => writeAll((copy) => bodyOf(patchStream(client, urlOf(AT_ONCE + copy))))),
  );
  record('ring', { live: ((await meter.settle()).live - before) / writes });

  const watch = `${stored.url}?watch=true&resourceVersion=${await revisionOf(client, stored)}`;
  const watchers = Array.from({ length: WATCHERS }, () => rig.connect(READER));
  await Promise.all(watchers.map((watcher) => opened(get(watcher, watch, PLAIN).resume())));
  await meter.read();
  const watched = await meter.each(async () => {
    await writeAll(update);
    await sleep(SILENCE_MS);
    return { units: AT_ONCE };
  });
  record('deliver', {
    work: (watched.work - alone.work) / WATCHERS,
    garbage: Math.max(0, watched.garbage - alone.garbage) / WATCHERS,
  });
  for (const watcher of watchers) watcher.close();
  await untilQuiet(rig.servers[0].child);
}

async function revisionOf(client: ApiClient, { url }: Stored): Promise<string> {
  const { metadata } = await client.json(`${url}?limit=1`);
  return String(metadata.resourceVersion);
}

/** What does not depend on the objects. `stored` should be small. */
export async function probeServer({ rig, meter, client, record }: Bench, stored: Stored): Promise<void> {
  const gets = (query: string) => async (): Promise<{ units: number }> => {
    await several(AT_ONCE, (copy) =>
      bodyOf(get(client, `${stored.url}/${nameOf(stored, copy)}${query}`, PLAIN)),
    );
    return { units: AT_ONCE };
  };
  record('request', await meter.each(gets('?resourceVersion=0')));
  record('request to etcd', await meter.each(gets('')));

  /** `units` things are made once, and kept. */
  const keep = async (probe: string, units: number, make: () => Promise<unknown>): Promise<void> => {
    const { live } = await meter.settle();
    const { work, garbage } = await meter.once(units, () =>
      make().then(() => untilQuiet(rig.servers[0].child)),
    );
    record(probe, { work, garbage, live: ((await meter.settle()).live - live) / units });
  };
  const clients = Array.from({ length: CONNECTIONS }, () => rig.connect(READER));
  await keep('connection', CONNECTIONS, () => Promise.all(clients.map((one) => one.request('/version'))));
  const revision = await revisionOf(client, stored);
  await keep('watch', WATCHES, async () => {
    for (let from = 0; from < WATCHES; from += AT_ONCE) {
      await several(AT_ONCE, (place) => {
        const query = `watch=true&resourceVersion=${revision}&fieldSelector=metadata.name=${nameOf(stored, from + place)}`;
        return opened(get(clients[(from + place) % CONNECTIONS], `${stored.url}?${query}`, PLAIN));
      });
    }
  });
  for (const one of clients) one.close();
  await untilQuiet(rig.servers[0].child);

  const groups = Array.from({ length: DEFINITIONS }, (_, index) => `group-${index}.example.com`);
  await keep('definition', DEFINITIONS, async () => {
    await Promise.all(groups.map((group) => applyObject(rig.admin, definition(group))));
    await Promise.all(groups.map((group) => client.request(`/apis/${group}/v1/widgets`)));
  });
  await rig.keys.deletePrefix('/registry/apiextensions.k8s.io/customresourcedefinitions/widgets.group-');
  await untilQuiet(rig.servers[0].child);
}

export async function probeIdle({ meter, record }: Bench): Promise<void> {
  record('idle second', await meter.once(IDLE_SECONDS, () => sleep(IDLE_SECONDS * 1000)));
}
