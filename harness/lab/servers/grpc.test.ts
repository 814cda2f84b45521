import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decode, encode, frame, unframing } from './grpc.ts';

test('fields are encoded as the protobuf specification shows them', () => {
  expect(encode({ 1: 150, 2: 'testing' }).toString('hex')).toBe('089601120774657374696e67');
  expect(
    decode(encode({ 3: encode({ 1: 2 ** 40 }) }))
      .message(3)
      .number(1),
  ).toBe(2 ** 40);
});

test('messages come out whole however the stream is chunked', () => {
  const property = fc.property(fc.array(fc.string()), fc.integer({ min: 1, max: 20 }), (texts, size) => {
    const stream = Buffer.concat(texts.map((text) => frame(Buffer.from(text))));
    const read: string[] = [];
    const onChunk = unframing((message) => read.push(message.toString()));
    for (let at = 0; at < stream.length; at += size) onChunk(stream.subarray(at, at + size));
    expect(read).toEqual(texts);
  });
  fc.assert(property, { seed: 1 });
});
