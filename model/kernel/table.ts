/**
 * Values by a dense number, such as a caller or a selection. An object with numbers for keys, or an
 * array with holes, would turn into a hash table, and a hole would not survive JSON.
 */

export function entryAt<Value>(table: readonly Value[], index: number, absent: Value): Value {
  return index < table.length ? table[index] : absent;
}

export function setEntry<Value, Absent>(
  table: (Value | Absent)[],
  index: number,
  value: Value,
  absent: Absent,
): Value {
  while (table.length < index) table.push(absent);
  return (table[index] = value);
}

/** Returns the new count. */
export function addToEntry(counts: number[], index: number, amount: number): number {
  while (counts.length <= index) counts.push(0);
  return (counts[index] += amount);
}

export function sumOf<Value>(values: readonly Value[], amountOf: (value: Value) => number): number {
  return values.reduce((total, value) => total + amountOf(value), 0);
}
