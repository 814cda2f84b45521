/** Sorts the lines of audit logs by who sent them and what they ask for. */
import type { Micros } from '../../../model/kernel/units.ts';
import type { Purpose } from '../../../model/protocol.ts';
import type { AuditEvent } from '../../ingest/audit-log/event.ts';
import { readOptionsOf, type ReadOptions } from '../../ingest/audit-log/query.ts';
import { programOf, releaseIn } from '../../ingest/audit-log/senders.ts';
import { LEASES } from '../../config/cluster/built-in-resources.ts';
import { addLine, emptyTable, LIST, VERBS, WATCH, type Table } from './table.ts';

const MOST_CLIENTS = 10_000;
const MOST_STREAMS = 200_000;
const VERB_INDEXES = new Map<string, number>([
  ...VERBS.map((verb, index) => [verb, index] as const),
  ['deletecollection', VERBS.indexOf('delete')],
]);

/** One program, running as one user. All kubelets are one client. */
export interface Client {
  readonly user: string;
  readonly program: string;
  readonly groups: readonly string[];
  /** By pod or address. */
  readonly replicas: Map<string, Replica>;
  /** Its requests that are no informer's, a stream for each purpose. */
  readonly others: Partial<Record<Purpose, number>>;
}

interface Replica {
  readonly index: number;
  readonly streams: Map<string, number>;
}

/** The lists and watches of one replica for the same objects, or the other requests of a client. */
export interface Stream {
  readonly client: Client;
  readonly replica: number;
  readonly resource: string;
  readonly purpose: Purpose;
  /** Its log leaves out selectors, so it may be several informers. */
  readonly lacksQuery: boolean;
}

export interface Recording {
  readonly table: Table;
  readonly streams: Stream[];
  readonly clients: Map<string, Client>;
  /** Of the lines that are kept. A watch that only ends in the log began before `from`. */
  from: Micros;
  to: Micros;
  /** Lists and watches that are counted but not judged, because there were too many informers. */
  overflow: number;
  /** The apiservers' release if they logged their own requests, else that of another component. */
  release?: string;
}

export function startRecording(): Recording {
  return { table: emptyTable(), streams: [], clients: new Map(), from: Infinity, to: -Infinity, overflow: 0 };
}

export function record(recording: Recording, event: AuditEvent): void {
  // An apiserver's calls to itself are not a client's.
  if (event.user === 'system:apiserver')
    return void (recording.release = releaseIn(event.userAgent) ?? recording.release);
  const verb = VERB_INDEXES.get(event.verb);
  if (verb === undefined || event.resource === '' || event.stage === 'RequestReceived') return;

  const options = verb === LIST || verb === WATCH ? readOptionsOf(event.uri) : undefined;
  const client = clientOf(recording, event);
  const stream =
    (options && readStream(recording, client, event, options)) ?? otherStream(recording, client, event);
  addLine(recording.table, event, stream, verb, options);
  const from =
    verb === WATCH && event.stage !== 'ResponseStarted' && event.status < 400
      ? event.stageAt
      : event.receivedAt;
  if (from < recording.from) recording.from = from;
  if (event.stageAt > recording.to) recording.to = event.stageAt;
}

function clientOf(recording: Recording, event: AuditEvent): Client {
  const { clients } = recording;
  const program = programOf(event.userAgent);
  const user =
    program === 'kubelet' && event.user.startsWith('system:node:')
      ? 'kubelet'
      : event.user || 'unauthenticated';
  const known = clients.get(`${user}\n${program}`);
  if (known) return known;
  const names = clients.size < MOST_CLIENTS ? { user, program } : { user: 'all other users', program: '' };
  const key = `${names.user}\n${names.program}`;
  const groups = event.groups.filter((group) => typeof group === 'string');
  const client = clients.get(key) ?? { ...names, groups, replicas: new Map(), others: {} };
  clients.set(key, client);
  if (program !== 'kubelet') recording.release ??= releaseIn(event.userAgent);
  return client;
}

function readStream(
  recording: Recording,
  client: Client,
  event: AuditEvent,
  options: ReadOptions,
): number | undefined {
  const { resource } = event;
  const isFull = recording.streams.length >= MOST_STREAMS;
  const origin = client.user === event.user ? event.origin : `${event.user} ${event.origin}`;
  let replica = client.replicas.get(origin);
  if (replica === undefined && !isFull)
    client.replicas.set(origin, (replica = { index: client.replicas.size, streams: new Map() }));

  const lacksQuery = event.uri === '';
  const key = `${resource} ${event.namespace} ${event.name} ${options.fieldSelector} ${options.labelSelector} ${lacksQuery}`;
  const known = replica?.streams.get(key);
  if (known !== undefined) return known;
  if (replica === undefined || isFull) return void recording.overflow++;
  replica.streams.set(key, recording.streams.length);
  return (
    recording.streams.push({ client, replica: replica.index, resource, purpose: 'informer', lacksQuery }) - 1
  );
}

function otherStream(
  { streams }: Recording,
  client: Client,
  { resource, verb, namespace, uri }: AuditEvent,
): number {
  const lease = namespace === 'kube-node-lease' ? 'node-lease' : 'leader-lease';
  const purpose =
    resource === LEASES ? lease : verb === 'get' || verb === 'list' || verb === 'watch' ? 'poll' : 'write';
  return (client.others[purpose] ??=
    streams.push({ client, replica: 0, resource, purpose, lacksQuery: uri === '' }) - 1);
}

/** Frees the selectors by which streams were found, once every line is in. */
export function forgetKeys({ clients }: Recording): void {
  for (const { replicas } of clients.values()) for (const { streams } of replicas.values()) streams.clear();
}

/** A user's name, with the program where several programs share that user. */
export function clientNames({ clients }: Recording): Map<Client, string> {
  const programs = new Map<string, number>();
  for (const { user } of clients.values()) programs.set(user, (programs.get(user) ?? 0) + 1);
  const nameOf = ({ user, program }: Client): string =>
    programs.get(user) === 1 || program === '' ? user : `${user} (${program.slice(0, 80)})`;
  return new Map([...clients.values()].map((client) => [client, nameOf(client)]));
}
