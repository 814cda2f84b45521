/** How well shuffle sharding isolates, for hashes that are uniform. */

/** The chance that every queue in a light flow's hand is also in the hand of one of `heavyFlows` others. */
export function chanceOfCoveredHand(queues: number, handSize: number, heavyFlows: number): number {
  // Inclusion and exclusion over the light flow's queues that all heavy hands miss. The terms nearly
  // cancel, so they are summed as whole numbers.
  const handsMissing = (missed: number): bigint => choose(queues - missed, handSize) ** BigInt(heavyFlows);
  let covering = 0n;
  for (let missed = 0; missed <= handSize; missed++) {
    covering += (missed % 2 === 0 ? 1n : -1n) * choose(handSize, missed) * handsMissing(missed);
  }
  return Number((covering << 128n) / handsMissing(0)) / 2 ** 128;
}

function choose(from: number, count: number): bigint {
  let ways = 1n;
  for (let taken = 0; taken < count; taken++) ways = (ways * BigInt(from - taken)) / BigInt(taken + 1);
  return ways;
}
