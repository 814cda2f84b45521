import { readFileSync } from 'node:fs';
import { packageFile } from '../../../io/package-root.ts';

export const SOUND = packageFile('examples/controller/controller.mjs');

const WAIT = 'return sleep(seconds * (1 + Math.random()) * 1000);';
const EXPIRY = "if (error.code === 410) version = '';";

/** Each is the example with one line changed, and the faults that are to catch it. */
export const MUTANTS = [
  {
    name: 'retries-at-once',
    breaks: 'no-retry-storm',
    faults: ['watch-error-500'],
    change: [WAIT, 'return sleep(1);'],
  },
  {
    name: 'ignores-retry-after',
    breaks: 'retry-after-honored',
    faults: ['write-429-retry-after'],
    change: ['Math.max(growing, error.retryAfter ?? 0)', 'growing'],
  },
  {
    name: 'keeps-trying-when-forbidden',
    breaks: 'terminal-errors-stop',
    faults: ['list-403'],
    change: [WAIT, `if (error.code === 403) return sleep(800);\n${WAIT}`],
  },
  {
    name: 'keeps-an-expired-version',
    breaks: 'terminal-errors-stop',
    faults: ['watch-410'],
    change: [EXPIRY, 'if (error.code === 410) failures = 0;'],
  },
  {
    name: 'stalls-after-410',
    breaks: 'eventual-convergence',
    faults: ['watch-410'],
    change: [EXPIRY, 'if (error.code === 410) await sleep(1e9);'],
  },
  {
    name: 'misses-a-delete',
    breaks: 'eventual-convergence',
    faults: ['watch-410'],
    change: ['view.clear();', ''],
  },
  {
    name: 'waits-a-fixed-time',
    breaks: 'backoff-on-failure',
    faults: ['list-500'],
    change: [WAIT, 'return sleep(2500);'],
  },
  {
    name: 'has-no-jitter',
    breaks: 'retries-desynchronized',
    faults: ['list-429', 'watch-429'],
    change: [WAIT, 'return sleep(seconds * 1000);'],
  },
  {
    name: 'lists-before-every-watch',
    breaks: 'watches-resume',
    faults: ['watch-closed'],
    change: ["if (version === '') {", '{'],
  },
];

export function sourceOf({ change: [before, after] }) {
  const source = readFileSync(SOUND, 'utf8');
  if (source.split(before).length !== 2) throw new Error(`the example does not have this once: ${before}`);
  return source.replace(before, after);
}
