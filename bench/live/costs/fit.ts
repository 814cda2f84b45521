/** Derives the model's costs from the recorded rows. */
import type { Line } from '../../../model/apiserver/costs.ts';
import { KIB } from '../../../model/kernel/units.ts';
import { gatesOf, parseRelease } from '../../../model/versions.ts';
import type { Figures } from './meter.ts';
import type { Row } from './rows.ts';

type Point = { readonly bytes: number; readonly value: number };

const SHAPES = {
  fields: ['leases.coordination.k8s.io', 'pods', 'replicasets.apps'],
  bytes: ['configmaps', 'secrets'],
  custom: ['widgets.example.com'],
};
/** The server's own informers hold these a second time. */
const WATCHED = ['pods', 'secrets'];
const PAGE = 500;

const rounded = (value: number): number => Number(value.toPrecision(3));
const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);
const at = ([perObject, perByte]: Line, bytes: number): number => perObject + perByte * bytes;

export function median(values: readonly number[]): number {
  const sorted = [...values].sort((a, b) => a - b);
  return (sorted[Math.floor((sorted.length - 1) / 2)] + sorted[Math.floor(sorted.length / 2)]) / 2;
}

/** Least squares of the relative errors, with neither term below 0. One point is taken for a cost of each object. */
export function lineThrough(points: readonly Point[]): Line {
  const scaled = points
    .filter(({ value }) => value > 0)
    .map(({ bytes, value }) => [1 / value, bytes / value]);
  if (scaled.length === 0) return [0, 0];
  const [a, b] = [0, 1].map((term) => sum(scaled.map((terms) => terms[term])));
  const [aa, ab, bb] = [
    [0, 0],
    [0, 1],
    [1, 1],
  ].map(([i, j]) => sum(scaled.map((terms) => terms[i] * terms[j])));
  const [perObject, perByte] = [a * bb - b * ab, b * aa - a * ab].map((term) => term / (aa * bb - ab * ab));
  if (scaled.length === 1 || perByte < 0) return [rounded(a / aa), 0];
  return perObject < 0 ? [0, rounded(b / bb)] : [rounded(perObject), rounded(perByte)];
}

const specimenOf = ({ input }: Row): string => `${input.resource} ${input.objects}`;
const gatesIn = ({ kubernetes }: Row): ReturnType<typeof gatesOf> | undefined => {
  const release = parseRelease(kubernetes);
  return release && gatesOf(release);
};

/** Each specimen counts once, with the median of its releases. */
function lineOf(rows: readonly Row[], probe: string, value: (row: Row) => number): Line {
  const own = rows.filter(({ input }) => input.probe === probe);
  const points = [...new Set(own.map(specimenOf))].map((specimen) => {
    const alike = own.filter((row) => specimenOf(row) === specimen);
    return { bytes: median(alike.map(sizeOf)), value: median(alike.map(value)) };
  });
  return lineThrough(points);
}

const sizeOf = ({ input }: Row): number => input.objectBytes ?? 0;
const figure =
  (name: keyof Figures) =>
  (row: Row): number =>
    row.observed[name] ?? 0;
const isWatched = ({ input }: Row): boolean => WATCHED.includes(input.resource ?? '');
const ofShape = (rows: readonly Row[], resources: readonly string[]): Row[] =>
  rows.filter(({ input }) => resources.includes(input.resource ?? ''));

function medianOf(rows: readonly Row[], probe: string, value: (row: Row) => number): number {
  return rounded(median(rows.filter(({ input }) => input.probe === probe).map(value)));
}

/** The same figure of another probe, on the same specimen. */
function beside(rows: readonly Row[], row: Row, probe: string, name: keyof Figures): number {
  return medianOf(
    rows.filter((other) => specimenOf(other) === specimenOf(row)),
    probe,
    figure(name),
  );
}

function linesOf(rows: readonly Row[], probe: string, ...more: (keyof Figures)[]): Record<string, Line> {
  return Object.fromEntries(
    ['work' as const, 'garbage' as const, ...more].map((name) => [name, lineOf(rows, probe, figure(name))]),
  );
}

/** Only the reference server compresses a watch, so it gives the ratio to one that is not compressed. */
function compressedStreams(real: readonly Row[], reference: readonly Row[], probe: string): Row[] {
  const shared = real.filter(
    (row) => row.input.probe === probe && reference.some((other) => specimenOf(other) === specimenOf(row)),
  );
  return shared.map((row) => {
    const scale = (name: keyof Figures): number =>
      (figure(name)(row) * beside(reference, row, `${probe}+gzip`, name)) /
      beside(reference, row, probe, name);
    return { ...row, observed: { work: scale('work'), garbage: scale('garbage'), wire: scale('wire') } };
  });
}

function encodingCosts(real: readonly Row[], reference: readonly Row[], encoding: string): object {
  const lists = (streaming: boolean): object => {
    const rows = real.filter((row) => gatesIn(row)?.StreamingCollectionEncodingToProtobuf === streaming);
    return {
      plain: linesOf(rows, `list ${encoding}`, 'wire'),
      gzip: linesOf(rows, `list ${encoding}+gzip`, 'wire'),
      // Streaming, it holds each object's Go struct, whose size follows from the type. That of a lease is unusually small.
      held: lineOf(
        streaming ? rows.filter((row) => sizeOf(row) > KIB) : rows,
        `hold ${encoding}`,
        figure('live'),
      ),
    };
  };
  const stream = `stream ${encoding}`;
  const gzip = linesOf(compressedStreams(real, reference, stream), stream, 'wire');
  return {
    wholeList: lists(false),
    streamingList: lists(true),
    events: { plain: linesOf(real, stream, 'wire'), gzip },
  };
}

function objectCosts(real: readonly Row[], reference: readonly Row[], ownCopy: number): object {
  const once =
    (name: keyof Figures) =>
    (row: Row): number =>
      figure(name)(row) / (isWatched(row) ? 1 + ownCopy : 1);
  const hasProtobuf = real.some(({ input }) => input.probe === 'list protobuf');
  return {
    protobuf: encodingCosts(real, reference, hasProtobuf ? 'protobuf' : 'json'),
    json: encodingCosts(real, reference, 'json'),
    decode: linesOf(real, 'scan'),
    ...Object.fromEntries(
      ['filter', 'update', 'patch', 'deliver'].map((probe) => [probe, linesOf(real, probe)]),
    ),
    decoded: lineOf(real, 'fill', once('live')),
    mark: lineOf(real, 'mark', once('work')),
  };
}

function serverCosts(real: readonly Row[], ownCopy: number): object {
  const general = real.filter(({ input }) => input.resource === undefined);
  const fixed = (probe: string, name: keyof Figures): number => medianOf(general, probe, figure(name));
  const fixedPrice = (work: number, garbage: number): object => ({
    work: [rounded(work), 0],
    garbage: [rounded(garbage), 0],
  });
  const ofGarbage =
    (name: keyof Figures) =>
    (row: Row): number =>
      figure(name)(row) / figure('garbage')(row);
  const [work, garbage] = [fixed('request', 'work'), fixed('request', 'garbage')];
  return {
    request: fixedPrice(work, garbage),
    // Each connection was probed with one request.
    handshake: fixedPrice(fixed('connection', 'work') - work, fixed('connection', 'garbage') - garbage),
    start: fixed('start', 'work') + fixed('start', 'touch'),
    idleSecond: fixed('idle second', 'work'),
    idleMark: fixed('mark', 'work'),
    idleHeap: fixed('start', 'live'),
    outsideHeap: fixed('start', 'outside'),
    heapOverhead: medianOf(real, 'fill', ofGarbage('outside')),
    touchByte: medianOf(real, 'fill', ofGarbage('touch')),
    allocationSpeed: medianOf(
      ofShape(real, SHAPES.fields),
      'list protobuf+gzip',
      (row) => 1 / ofGarbage('work')(row),
    ),
    ownCopy,
    definitionBytes: fixed('definition', 'live'),
    watchBytes: fixed('watch', 'live'),
    connectionBytes: fixed('connection', 'live'),
  };
}

/** Of the newest etcd. The one that the older releases run over copies megabytes for each write. */
function storeCosts(rows: readonly Row[]): object {
  const builtIn = ofShape(rows, [...SHAPES.fields, ...SHAPES.bytes]);
  // A page costs more than its share of a whole range, since it counts all the keys that are left.
  const walk = (row: Row): number =>
    ((figure('etcdWork')(row) - beside(rows, row, 'scan', 'etcdWork')) * PAGE) / (row.input.objects ?? 1);
  return {
    read: medianOf(rows, 'request to etcd', figure('etcdWork')),
    readByte: medianOf(builtIn, 'scan', (row) => figure('etcdWork')(row) / sizeOf(row)),
    walkKey: medianOf(builtIn, 'page', walk),
    write: lineOf(rows, 'update', figure('etcdWork')),
    idleSecond: medianOf(rows, 'idle second', figure('etcdWork')),
  };
}

export function fit(rows: readonly Row[]): {
  objects: Record<string, object>;
  fixed: Record<string, object>;
} {
  const reference = rows.filter((row) => gatesIn(row)?.WatchListCompression);
  const real = rows.filter((row) => !reference.includes(row));
  const fields = ofShape(real, SHAPES.fields);
  const alone = lineOf(
    fields.filter((row) => !isWatched(row)),
    'fill',
    figure('live'),
  );
  const ownCopy = medianOf(
    fields.filter(isWatched),
    'fill',
    (row) => figure('live')(row) / at(alone, sizeOf(row)) - 1,
  );
  const shapes = Object.entries(SHAPES).map(([shape, resources]) => [
    shape,
    objectCosts(ofShape(real, resources), ofShape(reference, resources), ownCopy),
  ]);
  return {
    objects: Object.fromEntries(shapes),
    fixed: { server: serverCosts(real, ownCopy), store: storeCosts(reference) },
  };
}
