import { popHeap, pushHeap } from './heap.ts';
import { invariant } from './invariant.ts';
import type { Micros } from './units.ts';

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

/** The calendar's pages are this long, and it comes round again after this many: about 9 minutes. */
const PAGE_LENGTH = 2 ** 17;
const PAGES = 2 ** 12;

/**
 * A small heap for what is due before `sortedUntil`, and a calendar of unsorted pages for the rest.
 * Tens of thousands of timers are always pending, and in one heap each would sift through them all.
 */
export interface Agenda<Kind extends string = string> {
  soon: Timer<Kind>[];
  sortedUntil: Micros;
  pages: (Timer<Kind>[] | null)[];
  scheduled: number;
}

export interface Clock<Kind extends string = string> {
  now: Micros;
  agenda: Agenda<Kind>;
}

export function emptyAgenda<Kind extends string>(): Agenda<Kind> {
  return { soon: [], sortedUntil: 0, pages: new Array<null>(PAGES).fill(null), scheduled: 0 };
}

/** Each component wraps this in a function that accepts only its own kinds. */
export function schedule(clock: Clock, delay: Micros, kind: string, id: number, token: number): void {
  invariant(delay >= 0, 'no timer is set for the past');
  const { agenda } = clock;
  file(agenda, { at: clock.now + Math.ceil(delay), order: agenda.scheduled++, kind, id, token });
}

function file(agenda: Agenda, timer: Timer): void {
  if (timer.at < agenda.sortedUntil) pushHeap(agenda.soon, timer);
  else (agenda.pages[pageAt(timer.at)] ??= []).push(timer);
}

function pageAt(at: Micros): number {
  return Math.floor(at / PAGE_LENGTH) & (PAGES - 1);
}

/** Takes the next timer that is due by `until` and moves the clock to it. */
export function takeDue<Kind extends string>(clock: Clock<Kind>, until: Micros): Timer<Kind> | undefined {
  const { agenda } = clock;
  while (agenda.soon.length === 0 && agenda.sortedUntil <= until) turnPage(agenda);
  if (agenda.soon.length === 0 || agenda.soon[0].at > until) return undefined;
  const timer = popHeap(agenda.soon);
  invariant(timer.at >= clock.now, 'time runs forward');
  clock.now = timer.at;
  return timer;
}

function turnPage(agenda: Agenda): void {
  const page = pageAt(agenda.sortedUntil);
  const timers = agenda.pages[page];
  agenda.sortedUntil += PAGE_LENGTH;
  if (timers === null) return;
  agenda.pages[page] = null;
  for (const timer of timers) file(agenda, timer);
}
