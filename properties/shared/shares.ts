/** How much each client added to a total. */
export type Shares = Map<string, number>;

/** Returns the client's share so far. */
export function addShare(shares: Shares, client: string, amount: number): number {
  const share = (shares.get(client) ?? 0) + amount;
  shares.set(client, share);
  return share;
}

/** The clients at fault: the largest contributors, until what is left of `total` fits the budget. */
export function atFault(shares: Shares, total: number, budget: number): [client: string, amount: number][] {
  let left = total;
  return [...shares]
    .sort(([, first], [, second]) => second - first)
    .filter(([, amount]) => {
      const needed = left > budget && amount > 0;
      left -= amount;
      return needed;
    });
}
