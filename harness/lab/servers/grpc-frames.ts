/** On a gRPC stream, each message follows a flag byte and its length. */
const HEADER_BYTES = 5;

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
