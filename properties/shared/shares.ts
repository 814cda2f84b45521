/** How much each client added to a total. */
export type Shares = Map<string, number>;

export function addShare(shares: Shares, client: string, amount: number): void {
  shares.set(client, (shares.get(client) ?? 0) + amount);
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
