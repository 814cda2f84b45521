/** The clients' side of a timeline: their traffic, their 429s and retries, and how they ended up. */
import { type Micros, MILLISECOND } from '../../../model/kernel/units.ts';
import type { FinalState, ProcessSeen, SteadyRate, WatchAdopted } from '../../../model/observations.ts';
import { type ApiRequest, type Reply, succeeded, type WatchEnd } from '../../../model/protocol.ts';
import type { Budgets } from '../../../properties/budgets.ts';
import { readsEverything } from '../../../properties/shared/informer-failures.ts';
import { groupBy } from '../../io/group-by.ts';
import { Family, type Grid, type Track } from './timeline-grid.ts';
import type { Chart, ClientOutcome } from './types.ts';

const MOST_CLIENTS = 100;

interface CallerRecord {
  readonly outcome: ClientOutcome;
  lastFailed: boolean;
  hasListed: boolean;
}

export class ClientTracks {
  /** Every request but the later pages of a list, as the steady rate counts them. */
  readonly requests: Track;
  /** Retries and answers of 429, of all clients. */
  readonly trouble: Track;
  /** The highest rate that counts as recovered; 0 while the steady rate is unknown. */
  recoveredRate = 0;

  private readonly outcomes = new Map<string, ClientOutcome>();
  private readonly callers: (CallerRecord | undefined)[] = [];
  private readonly finalStates = new Map<number, FinalState>();
  private readonly reads: Family;
  private readonly readLatency: Family;
  private readonly throttled: Family;
  private readonly retries: Family;
  private readonly failures: Family;

  constructor(
    private readonly grid: Grid,
    private readonly budgets: Budgets,
  ) {
    this.requests = grid.track('total');
    this.trouble = grid.track('total');
    this.reads = new Family(grid, 'total');
    this.readLatency = new Family(grid, 'peak');
    this.throttled = new Family(grid, 'total');
    this.retries = new Family(grid, 'total');
    this.failures = new Family(grid, 'total');
    for (const family of [this.reads, this.readLatency])
      ['list', 'watch'].forEach((verb) => family.get(verb));
  }

  onSteadyRate({ requestsPerSecond }: SteadyRate): void {
    const { fleetRateRatio, smallestFleetRate } = this.budgets;
    this.recoveredRate = fleetRateRatio * Math.max(requestsPerSecond, smallestFleetRate);
  }

  onAdopted({ request }: WatchAdopted): void {
    this.recordOf(request).hasListed = true;
  }

  onRequest(request: ApiRequest): void {
    const { at, verb } = request;
    const record = this.recordOf(request);
    record.outcome.requests++;
    if (request.continue === null) this.grid.add(this.requests, at, 1);
    if (verb === 'list' || verb === 'watch') this.reads.add(verb, at, 1);
    if (!record.lastFailed) return;
    record.lastFailed = false;
    record.outcome.retries++;
    this.retries.add(request.caller.client, at, 1);
    this.grid.add(this.trouble, at, 1);
  }

  onResponse(response: Reply): void {
    const { at, request, status } = response;
    const { verb, caller } = request;
    const isRead = verb === 'list' || verb === 'watch';
    if (response.cause === 'hung-up') return;
    if (isRead) this.readLatency.add(verb, at, (at - request.at) / MILLISECOND);
    if (succeeded(response)) {
      if (isRead && caller.purpose === 'informer') this.countRelist(request);
      return;
    }
    const record = this.recordOf(request);
    record.lastFailed = caller.purpose === 'informer';
    if (status === 429) {
      record.outcome.throttled++;
      this.throttled.add(caller.client, at, 1);
      this.grid.add(this.trouble, at, 1);
    } else {
      this.failures.add(status === 0 ? `no answer (${response.cause})` : String(status), at, 1);
    }
  }

  onWatchEnd({ at, request, how, status }: WatchEnd): void {
    if (how === 'closed' || how === 'hung-up') return;
    this.recordOf(request).lastFailed = request.caller.purpose === 'informer';
    if (how === 'error') this.failures.add(`${status} in a watch`, at, 1);
  }

  onProcess({ client, state }: ProcessSeen): void {
    if (state === 'exited') this.outcomeOf(client).exits++;
  }

  onFinalState(state: FinalState): void {
    this.outcomeOf(state.caller.client);
    this.finalStates.set(state.caller.id, state);
  }

  charts(now: Micros): Chart[] {
    if (![...this.outcomes.values()].some(({ requests }) => requests > 0)) return [];
    const chart = (
      section: Chart['section'],
      id: string,
      title: string,
      family: Family,
      unit = '/s',
    ): Chart => ({
      id,
      title,
      unit,
      section,
      series: family.series(now),
    });

    return [
      chart('requests', 'read-rate', 'Lists and watches sent', this.reads),
      chart('requests', 'read-latency', 'Slowest list or watch start', this.readLatency, 'ms'),
      {
        id: 'request-rate',
        title: 'All requests',
        unit: '/s',
        section: 'requests',
        series: [{ name: 'requests', values: this.grid.read(this.requests, now) }],
        ...(this.recoveredRate > 0 && {
          budget: { value: this.recoveredRate, label: 'budget once recovered' },
        }),
      },
      chart('retries', 'throttled', 'Answers of 429, by client', this.throttled),
      chart('retries', 'retries', "Informers' retries, by client", this.retries),
      chart('retries', 'failures', 'Other failures', this.failures),
    ];
  }

  finalOutcomes(): ClientOutcome[] {
    const rows = new Map([...this.outcomes].map(([client, outcome]) => [client, { ...outcome }]));
    for (const [client, states] of groupBy(this.finalStates.values(), ({ caller }) => caller.client)) {
      const inSync = states.map(isInSync);
      const converged = inSync.includes(null) ? null : inSync.filter(Boolean).length;
      Object.assign(rows.get(client) ?? {}, { informers: states.length, converged });
    }
    return fewest([...rows.values()]);
  }

  private countRelist(request: ApiRequest): void {
    const record = this.recordOf(request);
    const lists = request.continue === null && readsEverything(request);
    if (lists && record.hasListed) record.outcome.relists++;
    record.hasListed = true;
  }

  private recordOf({ caller }: ApiRequest): CallerRecord {
    const known = this.callers[caller.id];
    if (known !== undefined) return known;
    const record = { outcome: this.outcomeOf(caller.client), lastFailed: false, hasListed: false };
    if (caller.purpose === 'informer') record.outcome.informers++;
    // Callers are first seen in any order, and an array with wide gaps would become a slow dictionary.
    while (this.callers.length < caller.id) this.callers.push(undefined);
    return (this.callers[caller.id] = record);
  }

  private outcomeOf(client: string): ClientOutcome {
    const outcome = this.outcomes.get(client) ?? emptyOutcome(client);
    this.outcomes.set(client, outcome);
    return outcome;
  }
}

function emptyOutcome(client: string): ClientOutcome {
  return {
    client,
    requests: 0,
    throttled: 0,
    retries: 0,
    relists: 0,
    exits: 0,
    informers: 0,
    converged: null,
  };
}

/** Null when the informer runs and watches, but what it holds is unknown. */
function isInSync({ running, watching, view, expected, unreconciled }: FinalState): boolean | null {
  if (!running || !watching || unreconciled > 0) return false;
  return view && expected && view.count === expected.count && view.digest === expected.digest;
}

/** An audit log can name thousands of users. Those in trouble keep their own rows. */
function fewest(rows: ClientOutcome[]): ClientOutcome[] {
  if (rows.length <= MOST_CLIENTS) return rows;
  const behind = ({ informers, converged }: ClientOutcome): number => informers - (converged ?? informers);
  const trouble = ({ throttled, retries, exits }: ClientOutcome): number => throttled + retries + exits;
  rows.sort((a, b) => behind(b) - behind(a) || trouble(b) - trouble(a) || b.requests - a.requests);
  const minor = rows.splice(MOST_CLIENTS - 1);
  const rest = emptyOutcome(`${minor.length} others`);
  for (const field of ['requests', 'throttled', 'retries', 'relists', 'exits', 'informers'] as const) {
    rest[field] = minor.reduce((sum, row) => sum + row[field], 0);
  }
  if (minor.every(({ informers, converged }) => informers === 0 || converged !== null)) {
    rest.converged = minor.reduce((sum, { converged }) => sum + (converged ?? 0), 0);
  }
  return [...rows, rest];
}
