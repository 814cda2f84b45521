/** Cuts a stream's chunks into whole frames: gRPC messages, or the events of a watch. */

/** The length of the first frame in these bytes; 0 while they do not tell. */
export type Framing = (bytes: Buffer) => number;
type Listener = (bytes: Buffer) => void;

/** On a gRPC stream, each message follows a flag byte and its length. */
const GRPC_HEADER_BYTES = 5;

export const LINES: Framing = (bytes) => bytes.indexOf('\n') + 1;

/** For frames whose header ends with the length of the rest, in four bytes. */
export function afterHeader(header: number): Framing {
  return (bytes) => (bytes.length < header ? 0 : header + bytes.readUInt32BE(header - 4));
}

export function splitting(lengthOf: Framing, onFrame: Listener): Listener {
  let chunks: Buffer[] = [];
  let missing = 0;
  return (chunk) => {
    chunks.push(chunk);
    missing -= chunk.length;
    if (missing > 0) return;
    let rest = Buffer.concat(chunks);
    for (let length = lengthOf(rest); length > 0 && length <= rest.length; length = lengthOf(rest)) {
      onFrame(rest.subarray(0, length));
      rest = rest.subarray(length);
    }
    chunks = [rest];
    missing = lengthOf(rest) - rest.length;
  };
}

export function frame(message: Buffer): Buffer {
  const header = Buffer.alloc(GRPC_HEADER_BYTES);
  header.writeUInt32BE(message.length, 1);
  return Buffer.concat([header, message]);
}

export function unframing(onMessage: Listener): Listener {
  return splitting(afterHeader(GRPC_HEADER_BYTES), (bytes) => onMessage(bytes.subarray(GRPC_HEADER_BYTES)));
}
