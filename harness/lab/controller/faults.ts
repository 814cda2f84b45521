/** The faults that are tried. Each is one that a real server could produce. */
import { InputError } from '../../io/input-error.ts';
import { quote, suggestion } from '../../io/suggest.ts';
import type { Asked } from './proxy/exchange.ts';
import type { Cut, Injection } from './proxy/relay.ts';

export interface Fault {
  readonly name: string;
  readonly description: string;
  /** The properties that it can break, beyond `eventual-convergence`, which every fault can. */
  readonly bearsOn: readonly string[];
  /** `start` is from a process's first request, and a `Cut` ends healthy watches. `disturb.ts` has the rest. */
  readonly begins:
    | 'start'
    | Cut
    | 'rest'
    | 'lag'
    | 'hang'
    | 'closed-port'
    | 'restart'
    | 'kill'
    | 'kill-at-write'
    | 'failover';
  /** It is short, and bears on what a controller makes of changes, so the search draws it. */
  readonly drawn?: boolean;
  /** Objects are deleted unseen, and the versions from before that expire. */
  readonly expires?: boolean;
  /** The objects of refused writes were changed by someone else, which its watches tell it in the end. */
  readonly contested?: boolean;
  /** Which requests are hit: `reads` are lists and watches, `watches` only those that follow a list. */
  readonly hits?: 'reads' | 'lists' | 'watches' | 'writes' | 'all';
  /** What a request gets; null leaves it alone. */
  readonly inject?: (asked: Asked) => Injection | null;
  /** Counted from the first request that it hits. With 0, each informer or write is hit once. */
  readonly seconds: number;
}

/** Longer than the fixed pauses that libraries commonly make, so that none honors it by accident. */
export const RETRY_AFTER_SECONDS = 7;
/** Just over the window of `no-retry-storm`. */
const BRIEF = 11;
/** Long enough to use up the repeats of every library that was recorded. */
const LONG = 56;
/** Long enough for a few retries, or for a reconcile to outrun its cache. */
const MOMENT = 4;
const FAR_FUTURE = '999999999999';

export const STORMS = 'no-retry-storm';
const STORM = [STORMS];
const TERMINAL = ['terminal-errors-stop'];
const RESUME = ['watches-resume'];

const TARGETS = {
  list: { begins: 'start', hits: 'reads', words: 'the first list' },
  watch: { begins: 'closed', hits: 'watches', words: 'a watch that is reopened' },
  write: { begins: 'start', hits: 'writes', words: 'writes' },
} as const;

function refusing(target: keyof typeof TARGETS, status: number, bearsOn: string[], retryAfter = 0): Fault {
  const { begins, hits, words } = TARGETS[target];
  const header = retryAfter > 0 ? ` with Retry-After: ${retryAfter}` : '';
  return {
    name: `${target}-${status}${retryAfter > 0 ? '-retry-after' : ''}`,
    description: `${status}${header} for ${words}`,
    bearsOn,
    begins,
    hits,
    inject: () => ({ status, retryAfter }),
    seconds: BRIEF,
  };
}

function ending(name: string, description: string, begins: Cut, bearsOn: string[]): Fault {
  return { name, description, bearsOn, begins, seconds: 0, drawn: true };
}

function onWrites(name: string, description: string, inject: Fault['inject'], seconds = MOMENT): Fault {
  return { name, description, bearsOn: STORM, begins: 'rest', hits: 'writes', inject, seconds, drawn: true };
}

function onProcess(name: string, description: string, begins: Fault['begins']): Fault {
  return { name, description, bearsOn: [], begins, seconds: 0, drawn: true };
}

function onWatches(name: string, description: string, errorEvent: number): Fault {
  const inject: Fault['inject'] = ({ resourceVersion }) =>
    errorEvent === 410 && resourceVersion <= 0 ? null : { errorEvent };
  return { name, description, bearsOn: STORM, begins: 'closed', hits: 'watches', inject, seconds: BRIEF };
}

/** The simple ones come first, since a report tells of the first that fails. */
export const FAULTS: readonly Fault[] = [
  ending('watch-closed', 'the server ends each watch cleanly', 'closed', RESUME),
  ending('watch-reset', 'the TCP connection is reset', 'reset', RESUME),
  ending('watch-stream-reset', "each watch's HTTP/2 stream is reset", 'stream-reset', RESUME),
  {
    ...ending('watch-410', 'objects are deleted unseen, and the watch gets 410', 'closed', TERMINAL),
    expires: true,
  },
  ...(['list', 'watch', 'write'] as const).flatMap((target) => [
    refusing(target, 429, ['retry-after-honored'], RETRY_AFTER_SECONDS),
    refusing(target, 429, target === 'write' ? STORM : [...STORM, 'retries-desynchronized']),
  ]),
  refusing('list', 500, [...STORM, 'backoff-on-failure']),
  onWatches('watch-error-500', 'each watch gets an ERROR event with 500', 500),
  onWatches('watch-empty', 'each watch ends as soon as it opens', 0),
  onWatches('watch-410-repeated', 'each watch from a version gets 410, even after a list', 410),
  {
    name: 'relist-500',
    description: 'objects are deleted unseen, the watch gets 410, and lists get 500',
    bearsOn: STORM,
    begins: 'closed',
    expires: true,
    hits: 'lists',
    inject: () => ({ status: 500 }),
    seconds: BRIEF,
  },
  {
    name: 'relist-504',
    description: 'the watch gets 410, and lists get 504 as from a server that is behind',
    bearsOn: STORM,
    begins: 'closed',
    expires: true,
    hits: 'lists',
    inject: ({ resourceVersion }) =>
      resourceVersion > 0 ? { query: { resourceVersion: FAR_FUTURE } } : { status: 504 },
    seconds: BRIEF,
  },
  {
    name: 'page-410',
    description: "a list's continue token expires",
    bearsOn: [],
    begins: 'start',
    hits: 'lists',
    // A server may send fewer objects than the limit, but the cache ignores it for version "0".
    inject: ({ continues, limit }) =>
      continues ? { status: 410 } : limit > 0 ? { query: { limit: '1', resourceVersion: null } } : null,
    seconds: 0,
  },
  refusing('list', 403, TERMINAL),
  refusing('list', 404, TERMINAL),
  refusing('watch', 400, TERMINAL),
  refusing('watch', 403, TERMINAL),
  {
    ...onWrites('write-409', 'updates and patches that name a version get 409', ({ conditional }) =>
      conditional ? { status: 409 } : null,
    ),
    contested: true,
  },
  onWrites('write-500', 'writes get 500', () => ({ status: 500 })),
  onWrites('write-timeout', 'writes hang, and then get 504', () => ({ status: 504, delayMs: 3000 })),
  onWrites(
    'write-reply-lost',
    'each write is committed, and its reply is lost once',
    () => ({ reply: 'lost' }),
    0,
  ),
  {
    name: 'stale-cache',
    description: 'the watches of what it creates fall behind',
    bearsOn: [],
    begins: 'lag',
    seconds: MOMENT,
    drawn: true,
  },
  {
    name: 'connection-hung',
    description: 'watches and requests fall silent, and the connection is then reset',
    bearsOn: [],
    begins: 'hang',
    hits: 'all',
    inject: () => ({ hangs: true }),
    seconds: BRIEF,
    drawn: true,
  },
  {
    name: 'port-closed',
    description: 'connections are refused for about 3 s',
    bearsOn: STORM,
    begins: 'closed-port',
    seconds: 3,
  },
  onProcess('killed', 'it is killed, and started again once objects have changed', 'kill'),
  {
    ...onProcess(
      'killed-mid-reconcile',
      'it is killed and started again as each write commits',
      'kill-at-write',
    ),
    hits: 'writes',
    inject: () => ({ reply: 'withheld' }),
  },
  onProcess('failover', 'the leader of two replicas is killed', 'failover'),
  {
    name: 'outage-503',
    description: 'lists and watches get 503 for about a minute',
    bearsOn: [...STORM, 'backoff-on-failure', 'retries-desynchronized'],
    begins: 'closed',
    hits: 'reads',
    inject: () => ({ status: 503 }),
    seconds: LONG,
  },
  {
    name: 'restart',
    description: 'kube-apiserver is killed, and comes back with caches that stay cold until it has met them',
    bearsOn: [...STORM, ...TERMINAL, 'retry-after-honored'],
    begins: 'restart',
    seconds: 5,
  },
];

/** What a run has in place of a fault when it only changes objects. */
export const NO_FAULT: Fault = {
  name: 'no-fault',
  description: 'nothing goes wrong',
  bearsOn: [],
  begins: 'rest',
  seconds: 0,
};

export const CONVERGENCE = 'eventual-convergence';
export const CLIENT_PROPERTIES = [...new Set([CONVERGENCE, ...FAULTS.flatMap(({ bearsOn }) => bearsOn)])];

export function faultNamed(name: string): Fault {
  const fault = FAULTS.find((known) => known.name === name);
  if (fault !== undefined) return fault;
  const known = FAULTS.map((other) => other.name);
  throw new InputError(`there is no fault ${quote(name)}${suggestion(name, known)}`);
}

/** The faults that are named; with none, those that bear on the properties. */
export function selectFaults(
  names: readonly string[],
  properties: readonly string[],
  skipped: readonly string[] = [],
): Fault[] {
  const [named, unwanted] = [names.map(faultNamed), skipped.map(faultNamed)];
  const isChosen = (fault: Fault): boolean =>
    named.length > 0
      ? named.includes(fault)
      : [CONVERGENCE, ...fault.bearsOn].some((property) => properties.includes(property));
  return FAULTS.filter((fault) => isChosen(fault) && !unwanted.includes(fault));
}
