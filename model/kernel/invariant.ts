/**
 * The simulator's checks of itself. They hold it to its own books, never to Kubernetes' promises:
 * a cluster that misbehaves is for the properties to find.
 */

/** The simulator is at fault, and the run says nothing about the cluster. */
export class BrokenInvariant extends Error {
  override readonly name = 'BrokenInvariant';
}

/** `what` states what should hold. It is a constant, so that a check that passes builds no text. */
export function invariant(condition: boolean, what: string): asserts condition {
  if (!condition) throw new BrokenInvariant(what);
}

export function present<Value>(value: Value | null | undefined, what: string): Value {
  invariant(value !== null && value !== undefined, what);
  return value;
}
