/** The usual mend for each property that a client can break. */
export const MENDS: ReadonlyMap<string, string> = new Map([
  [
    'eventual-convergence',
    'Run each list and watch in a loop that outlives every error and every end of the stream. After a 410, list again, and treat whatever the list no longer has as deleted.',
  ],
  [
    'no-retry-storm',
    'Wait before every retry, also after an ERROR event or a watch that ends at once. Reset the wait only after a watch has lasted, not after a list.',
  ],
  [
    'retry-after-honored',
    'When an answer has Retry-After, wait at least that long, for writes as for lists and watches.',
  ],
  [
    'terminal-errors-stop',
    'Let the wait after a 400, 403 or 404 grow to 30 s or more. After a 410, forget the resourceVersion and list again.',
  ],
  ['backoff-on-failure', 'Double the wait after each failure in a row, up to about 30 s.'],
  ['retries-desynchronized', 'Stretch every wait by a random share of itself.'],
  [
    'watches-resume',
    'Keep the resourceVersion of the last event or bookmark, and watch again from it. List only after a 410.',
  ],
]);
