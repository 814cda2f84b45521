/** Fixed, so that a check in CI does not flicker. */
export const DEFAULT_SEED = 1;
export const DEFAULT_RUNS = 100;
