/** Fills etcd with copies of an object that a real apiserver has stored. */
import { createHash, randomFillSync, randomUUID } from 'node:crypto';
import { MIB } from '../../../model/kernel/units.ts';
import type { Entry } from './etcd-keys.ts';
import type { Rig } from './rig.ts';
import { MARKS, type Specimen } from './specimens.ts';

const REPLICAS = 10;
/** etcd's default limit on the operations of a transaction. */
const MOST_PUTS = 128;

export interface Stored extends Specimen {
  readonly value: Buffer;
  readonly uid: string;
}

export const nodeName = (node: number): string => `node-${String(node).padStart(5, '0')}`;

export function nameOf({ object }: Specimen, copy: number): string {
  return object.metadata.name === MARKS.node ? nodeName(copy) : `shop-${String(copy).padStart(7, '0')}`;
}

/** Has the apiserver store a specimen, and takes it out of etcd again. */
export async function store(rig: Rig, specimen: Specimen): Promise<Stored> {
  const { url, key, object, status } = specimen;
  const { name } = object.metadata;
  const { metadata } = await rig.admin.json(`${url}?fieldManager=controller`, {
    method: 'POST',
    body: object,
  });
  if (status)
    await rig.admin.json(`${url}/${name}/status?fieldManager=kubelet`, { method: 'PATCH', body: { status } });
  const value = await rig.keys.get(`${key}${name}`);
  await rig.keys.deletePrefix(`${key}${name}`);
  return { ...specimen, value, uid: String(metadata.uid) };
}

export async function seed(rig: Rig, stored: Stored, copies: number, nodes = copies): Promise<void> {
  const atOnce = Math.max(1, Math.min(MOST_PUTS, Math.floor(MIB / stored.value.length)));
  const copyOf = copier(stored, nodes);
  let next = 0;
  const work = async (): Promise<void> => {
    while (next < copies)
      await rig.keys.put(Array.from({ length: Math.min(atOnce, copies - next) }, () => copyOf(next++)));
  };
  await Promise.all([work(), work(), work(), work()]);
}

function copier(stored: Stored, nodes: number): (copy: number) => Entry {
  const hash = (text: number): string => createHash('sha1').update(String(text)).digest('hex');
  const changes: [mark: string, textFor: (copy: number) => string][] = [
    [MARKS.number, (copy) => String(copy).padStart(MARKS.number.length, '0')],
    [MARKS.node, (copy) => nodeName(copy % nodes)],
    [MARKS.application, (copy) => hash(Math.floor(copy / REPLICAS))],
    [MARKS.unique, () => randomUUID()],
    [stored.uid, () => randomUUID()],
  ];
  const places = changes.map(([mark]) => placesOf(stored.value, mark));
  const { data, binaryData } = stored.object as { data?: object; binaryData?: object };
  const payloads = Object.values({ ...data, ...binaryData }).map((text) =>
    Buffer.from(String(text), 'base64'),
  );
  const spans = payloads.map((payload) => [stored.value.indexOf(payload), payload.length]);
  return (copy) => {
    const value = Buffer.from(stored.value);
    changes.forEach(([mark, textFor], index) => {
      const text = textFor(copy);
      for (const place of places[index]) value.write(text, place, mark.length);
    });
    for (const [place, length] of spans) randomFillSync(value, place, length);
    return { key: Buffer.from(stored.key + nameOf(stored, copy)), value };
  };
}

function placesOf(bytes: Buffer, mark: string): number[] {
  const places: number[] = [];
  for (let at = bytes.indexOf(mark); at >= 0; at = bytes.indexOf(mark, at + mark.length)) places.push(at);
  return places;
}
