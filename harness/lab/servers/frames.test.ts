import fc from 'fast-check';
import { expect, test } from 'vitest';
import { frame, unframing } from './frames.ts';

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
