import type { Work } from '../work.ts';

interface Request extends Work {
  id: number;
  queue: number;
  arrivalR: number;
  work: number;
  startedAt: number;
}

const width = (request: Work) => Math.max(request.initialSeats, request.finalSeats);
const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

/**
 * A queuing level, rule by rule, with no running totals and no shortcuts: every queue exists, and
 * everything is counted afresh. Time is in microseconds, and virtual time in hundredths of them.
 */
export class NaiveLevel {
  C: number;
  R = 0;
  S: number[];
  now = 0;
  waiting: Request[] = [];
  executing: Request[] = [];
  /** Finished, but still holding their seats. */
  lingering: Request[] = [];
  started: Request[] = [];
  /** The demand in this period, as [seats, for how long]. */
  demands: [number, number][] = [];
  private arrivals = 0;
  private lastQueue = 0;
  private readonly lengthLimit: number;

  constructor(limit: number, queues: number, lengthLimit: number) {
    this.C = limit;
    this.S = Array.from({ length: queues }, () => 0);
    this.lengthLimit = lengthLimit;
  }

  get seatsInUse() {
    return sum([...this.executing, ...this.lingering].map(width));
  }

  get demand() {
    return this.seatsInUse + sum(this.waiting.map(width));
  }

  pass(time: number) {
    const active = this.S.filter((_, queue) => this.isActive(queue)).length;
    if (active > 0) this.R += Math.round((Math.min(this.C, this.demand) * time * 100) / active);
    this.demands.push([this.demand, time]);
    this.now += time;
  }

  arrive(id: number, hand: readonly number[], estimate: Work) {
    const from = this.arrivals++ % hand.length;
    const scan = [...hand.slice(from), ...hand.slice(0, from)];
    const waitingWork = scan.map((queue) => sum(this.inQueue(queue).map((request) => request.work)));
    const queue = scan[waitingWork.indexOf(Math.min(...waitingWork))];
    if (this.seatsInUse >= this.C && this.inQueue(queue).length >= this.lengthLimit) return 'queue-full';
    if (!this.isActive(queue)) this.S[queue] = this.R;
    const work = 100 * (estimate.initialSeats * 3000 + estimate.finalSeats * estimate.additionalLatency);
    this.waiting.push({ ...estimate, id, queue, work, arrivalR: this.R, startedAt: 0 });
    this.demands.push([this.demand, 0]);
    this.dispatch();
    return 'accepted';
  }

  finish(request: Request) {
    this.executing = this.executing.filter((other) => other !== request);
    this.S[request.queue] += 100 * request.initialSeats * (this.now - request.startedAt - 3000);
    if (request.additionalLatency > 0) this.lingering.push(request);
    this.dispatch();
  }

  release(request: Request) {
    this.lingering = this.lingering.filter((other) => other !== request);
    this.dispatch();
  }

  leave(request: Request) {
    this.waiting = this.waiting.filter((other) => other !== request);
    this.raiseStarts();
  }

  dispatch() {
    for (this.raiseStarts(); this.waiting.length > 0 && this.seatsInUse < this.C; this.raiseStarts()) {
      const heads = this.S.flatMap((_, step) =>
        this.inQueue((this.lastQueue + 1 + step) % this.S.length).slice(0, 1),
      );
      const finishes = heads.map((head) => this.S[head.queue] + head.work);
      const head = heads[finishes.indexOf(Math.min(...finishes))];
      const fits =
        this.seatsInUse + width(head) <= this.C || (width(head) > this.C && this.executing.length === 0);
      if (!fits) return;
      const cut = head.finalSeats > this.C && {
        finalSeats: this.C,
        additionalLatency: Math.round((head.finalSeats * head.additionalLatency) / this.C),
      };
      const running = { ...head, ...cut, startedAt: this.now };
      this.waiting = this.waiting.filter((other) => other !== head);
      this.executing.push(running);
      this.started.push(running);
      this.S[head.queue] += head.work;
      this.lastQueue = head.queue;
    }
  }

  isActive(queue: number) {
    return [...this.waiting, ...this.executing].some((request) => request.queue === queue);
  }

  private inQueue(queue: number) {
    return this.waiting.filter((request) => request.queue === queue);
  }

  private raiseStarts() {
    this.S = this.S.map((start, queue) => Math.max(start, this.inQueue(queue)[0]?.arrivalR ?? -Infinity));
  }
}
