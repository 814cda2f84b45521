/** One line of a recording: what a real server or client was given, and what it did. */
export interface Row<Input = unknown, Observed = unknown> {
  readonly kind: string;
  /** The full version of the apiserver, such as `1.34.3`. */
  readonly kubernetes: string;
  readonly input: Input;
  readonly observed: Observed;
}

/** One field in which the model disagrees with a recording. */
export interface Difference {
  /** A path into `observed`, such as `looks[1].waiting`. */
  readonly field: string;
  /** What was recorded. */
  readonly expected: unknown;
  /** What the model did. */
  readonly observed: unknown;
}

/** Runs one row through the model. No differences means a match. */
export type RowCheck = (row: Row) => Difference[];

/** Thrown by a check for a row that the model has no way to express. It does not count as a match. */
export class UnsupportedRow extends Error {
  override readonly name = 'UnsupportedRow';
}

/** Compares two JSON values field by field. A field that is undefined counts as absent. */
export function differences(expected: unknown, observed: unknown, field = ''): Difference[] {
  if (
    !isContainer(expected) ||
    !isContainer(observed) ||
    Array.isArray(expected) !== Array.isArray(observed)
  ) {
    return expected === observed ? [] : [{ field, expected, observed }];
  }
  const pathTo = (key: string): string =>
    Array.isArray(expected) ? `${field}[${key}]` : field === '' ? key : `${field}.${key}`;
  const keys = new Set([...Object.keys(expected), ...Object.keys(observed)]);
  return [...keys].flatMap((key) => differences(expected[key], observed[key], pathTo(key)));
}

function isContainer(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null;
}
