import { popHeap, precedes, pushHeap } from './heap.ts';
import { SECOND, type Micros } from './units.ts';

/**
 * Something that will happen. Timers are never cancelled: the owner keeps a `token` of its own, and
 * ignores a timer that carries another.
 */
export interface Timer<Kind extends string = string> {
  readonly at: Micros;
  readonly order: number;
  readonly kind: Kind;
  /** Whose timer it is: an index into whatever table `kind` implies. */
  readonly id: number;
  readonly token: number;
}

/** Two heaps, so that the many short timers do not sift through the thousands of long ones. */
export interface Agenda<Kind extends string = string> {
  soon: Timer<Kind>[];
  later: Timer<Kind>[];
  scheduled: number;
}

export interface Clock<Kind extends string = string> {
  now: Micros;
  agenda: Agenda<Kind>;
}

export function emptyAgenda<Kind extends string>(): Agenda<Kind> {
  return { soon: [], later: [], scheduled: 0 };
}

/** Each component wraps this in a function that accepts only its own kinds. */
export function schedule(clock: Clock, delay: Micros, kind: string, id: number, token: number): void {
  const { agenda } = clock;
  const timer = { at: clock.now + Math.ceil(delay), order: agenda.scheduled++, kind, id, token };
  pushHeap(delay < SECOND ? agenda.soon : agenda.later, timer);
}

/** Takes the next timer that is due by `until` and moves the clock to it. */
export function takeDue<Kind extends string>(clock: Clock<Kind>, until: Micros): Timer<Kind> | undefined {
  const { soon, later } = clock.agenda;
  const heap = soon.length > 0 && (later.length === 0 || precedes(soon[0], later[0])) ? soon : later;
  if (heap.length === 0 || heap[0].at > until) return undefined;
  const timer = popHeap(heap);
  clock.now = timer.at;
  return timer;
}
