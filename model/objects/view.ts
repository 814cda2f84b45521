import { writesIn, type Change, type View } from '../protocol.ts';

/** A view that its owner keeps up to date. Hand out copies, never the tally itself. */
export type Tally = { -readonly [Field in keyof View]: number };

export function emptyView(): Tally {
  return { count: 0, digest: 0, deletes: 0, edits: 0 };
}

export function copyView({ count, digest, deletes, edits }: View): Tally {
  return { count, digest, deletes, edits };
}

/** Adds a change to a tally or, with a `direction` of -1, takes it back. */
export function applyChange(tally: Tally, change: Change, direction: 1 | -1 = 1): void {
  tally.digest = (tally.digest + direction * change.digest) | 0;
  if (change.edit) tally.edits += direction * writesIn(change);
  if (change.type === 'added') tally.count += direction * writesIn(change);
  if (change.type === 'deleted') {
    tally.count -= direction;
    tally.deletes += direction;
  }
}

export function sameObjects(first: View, second: View): boolean {
  return first.count === second.count && first.digest === second.digest;
}
