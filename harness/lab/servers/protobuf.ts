import protobuf from 'protobufjs';

export interface Codec<Message> {
  /** An absent field reads as its zero, and an absent message as null. Throws on malformed bytes. */
  decode(bytes: Buffer): Message;
  encode(message: Partial<Message>): Buffer;
}

/** For a message with these fields, written as in a `.proto` file. Any other field is skipped. */
export function codec<Message extends object>(fields: string): Codec<Message> {
  const type = protobuf.parse(`syntax = "proto3"; message Root { ${fields} }`).root.lookupType('Root');
  return {
    decode: (bytes) => type.toObject(type.decode(bytes), { longs: Number, defaults: true }) as Message,
    encode: (message) => Buffer.from(type.encode(message).finish()),
  };
}
