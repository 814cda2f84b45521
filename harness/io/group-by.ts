/** `Map.groupBy`, which Node 20 lacks. Groups come in the order of their first items. */
export function groupBy<Item, Key>(
  items: Iterable<Item>,
  keyOf: (item: Item, index: number) => Key,
): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  let index = 0;
  for (const item of items) {
    const key = keyOf(item, index++);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** The same groups, without their keys. */
export function groupsBy<Item>(
  items: Iterable<Item>,
  keyOf: (item: Item, index: number) => unknown,
): Item[][] {
  return [...groupBy(items, keyOf).values()];
}
