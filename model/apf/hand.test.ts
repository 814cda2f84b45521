import { createHash } from 'node:crypto';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { handOf } from './hand.ts';
import { chanceOfCoveredHand } from './odds.ts';

test('a hand is what drawing from a real deck gives', () => {
  const text = fc.string({ unit: 'grapheme' });
  fc.assert(
    fc.property(text, text, fc.integer({ min: 1, max: 200 }), fc.nat(7), (schema, flow, queues, size) => {
      let hash = createHash('sha256')
        .update(schema)
        .update(Buffer.of(0))
        .update(flow)
        .digest()
        .readBigUInt64LE();
      const deck = Array.from({ length: queues }, (_, index) => index);
      const drawn = Array.from({ length: Math.min(size + 1, queues) }, () => {
        const position = Number(hash % BigInt(deck.length));
        hash /= BigInt(deck.length);
        return deck.splice(position, 1)[0];
      });
      expect(handOf(schema, flow, queues, drawn.length)).toEqual(drawn);
    }),
    { seed: 1 },
  );
});

test.each([
  [64, 4, 635_376, 512, 16.7],
  [64, 6, 74_974_368, 1_338, 24.2],
  [64, 8, 4_426_165_368, 2_046, 35.9],
  [128, 6, 5_423_611_200, 61_947, 2.2],
])(
  'with %i queues and a hand of %i, one heavy flow covers a hand once in %i',
  (queues, hand, one, four, sixteen) => {
    expect(Math.round(1 / chanceOfCoveredHand(queues, hand, 1))).toBe(one);
    expect(Math.round(1 / chanceOfCoveredHand(queues, hand, 4))).toBe(four);
    expect(100 * chanceOfCoveredHand(queues, hand, 16)).toBeCloseTo(sixteen, 1);
  },
);

test('the odds at the edges', () => {
  expect(chanceOfCoveredHand(1, 1, 1)).toBe(1);
  expect(chanceOfCoveredHand(8, 8, 1)).toBe(1);
  expect(chanceOfCoveredHand(64, 1, 1)).toBe(1 / 64);
  expect(chanceOfCoveredHand(64, 4, 0)).toBe(0);
});

test.each([
  [64, 4, 16],
  [64, 6, 16],
  [64, 8, 16],
  [128, 6, 16],
  [64, 4, 4],
  [64, 1, 1],
])('real hashes follow the odds: %i queues, a hand of %i, %i heavy flows', (queues, handSize, heavyFlows) => {
  const hands = Array.from({ length: 4000 }, (_, user) =>
    handOf('tenants', `user-${user}`, queues, handSize),
  );
  const rounds = Math.min(400, hands.length / heavyFlows);
  const shares = Array.from({ length: rounds }, (_, round) => {
    const taken = new Set(hands.slice(round * heavyFlows, (round + 1) * heavyFlows).flat());
    const light = hands.toSpliced(round * heavyFlows, heavyFlows);
    return light.filter((hand) => hand.every((queue) => taken.has(queue))).length / light.length;
  });
  const measured = shares.reduce((sum, share) => sum + share) / rounds;
  expect(Math.abs(measured / chanceOfCoveredHand(queues, handSize, heavyFlows) - 1)).toBeLessThan(0.08);
});
