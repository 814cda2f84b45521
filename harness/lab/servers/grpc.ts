/** Just enough of gRPC and protobuf to read and write a few fields of etcd's messages, by number. */
const HEADER_BYTES = 5;
const VARINT = 0;
const SIZED = 2;

export interface Fields {
  /** 0 when absent. */
  number(field: number): number;
  /** Every value of a repeated field. */
  all(field: number): Buffer[];
  text(field: number): string;
  message(field: number): Fields;
}

export function decode(message: Buffer): Fields {
  const numbers = new Map<number, number>();
  const buffers = new Map<number, Buffer[]>();
  let at = 0;
  const varint = (): number => {
    let value = 0;
    for (let scale = 1; at < message.length; scale *= 128) {
      const byte = message[at++];
      value += (byte & 127) * scale;
      if (byte < 128) break;
    }
    return value;
  };
  while (at < message.length) {
    const tag = varint();
    if (tag % 8 === VARINT) numbers.set(tag >> 3, varint());
    else if (tag % 8 === SIZED) {
      const size = varint();
      const values = buffers.get(tag >> 3) ?? [];
      values.push(message.subarray(at, (at += size)));
      buffers.set(tag >> 3, values);
    } else break;
  }
  const last = (field: number): Buffer => buffers.get(field)?.at(-1) ?? Buffer.alloc(0);
  return {
    number: (field) => numbers.get(field) ?? 0,
    all: (field) => buffers.get(field) ?? [],
    text: (field) => last(field).toString(),
    message: (field) => decode(last(field)),
  };
}

export function encode(fields: Readonly<Record<number, number | string | Buffer>>): Buffer {
  return Buffer.concat(
    Object.entries(fields).flatMap(([field, value]) => {
      const tag = Number(field) * 8;
      if (typeof value === 'number') return [toVarint(tag + VARINT), toVarint(value)];
      const bytes = Buffer.from(value);
      return [toVarint(tag + SIZED), toVarint(bytes.length), bytes];
    }),
  );
}

function toVarint(value: number): Buffer {
  const bytes: number[] = [];
  let rest = value;
  for (; rest >= 128; rest = Math.floor(rest / 128)) bytes.push((rest % 128) + 128);
  return Buffer.from([...bytes, rest]);
}

export function frame(message: Buffer): Buffer {
  const header = Buffer.alloc(HEADER_BYTES);
  header.writeUInt32BE(message.length, 1);
  return Buffer.concat([header, message]);
}

/** Returns a listener for a stream's chunks, which calls `onMessage` for each whole message in them. */
export function unframing(onMessage: (message: Buffer) => void): (chunk: Buffer) => void {
  let chunks: Buffer[] = [];
  let held = 0;
  let needed = HEADER_BYTES;
  return (chunk) => {
    chunks.push(chunk);
    held += chunk.length;
    if (held < needed) return;
    let rest = Buffer.concat(chunks);
    for (;;) {
      needed = HEADER_BYTES + (rest.length < HEADER_BYTES ? 0 : rest.readUInt32BE(1));
      if (rest.length < needed) break;
      onMessage(rest.subarray(HEADER_BYTES, needed));
      rest = rest.subarray(needed);
    }
    chunks = [rest];
    held = rest.length;
  };
}
