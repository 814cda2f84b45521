/** Fixed, so that a check in CI does not flicker. */
export const DEFAULT_SEED = 1;
export const DEFAULT_RUNS = 200;
/** The model events that one counterexample's fleet and values may cost to shrink. */
export const SHRINK_EVENTS = 1_000_000;
/** Once advice has cost this many, no remedy meets the fixed set alone, and actions that help are not bettered. */
export const ADVICE_EVENTS = 30_000_000;

export const MAX_RUNS = 1_000_000_000;
export const MAX_WORKERS = 256;
