import { setTimeout as sleep } from 'node:timers/promises';
import { MILLISECOND } from '../../../model/kernel/units.ts';
import { BLOCKED_AFTER, type WatchSoFar } from '../conformance/cache-lab.ts';
import type { Answer, ApiClient, StreamedEvent, Watch } from '../../lab/servers/client.ts';

export const BLOCKED_AFTER_MS = BLOCKED_AFTER / MILLISECOND;

/** A watch on a real server, as the recordings look at one. */
export class RealWatch {
  /** Undefined while its headers are held back. */
  answer: Answer | undefined;
  readonly stream: Watch;

  constructor(client: ApiClient, url: string, paused = false) {
    this.stream = client.watch(url, { paused });
    void this.stream.answer.then((answer) => (this.answer = answer));
  }

  async awaitHeaders(): Promise<void> {
    await Promise.race([this.stream.answer, sleep(BLOCKED_AFTER_MS, null, { ref: false })]);
  }

  get objectEvents(): StreamedEvent[] {
    return this.stream.events.filter(({ type }) => type !== 'BOOKMARK' && type !== 'ERROR');
  }

  soFar(): WatchSoFar {
    const { events } = this.stream;
    const state = this.stream.state();
    return {
      events: this.objectEvents.length,
      bookmark: events.some(({ type }) => type === 'BOOKMARK'),
      watchError: events.find(({ type }) => type === 'ERROR')?.object.code as number | undefined,
      stream: state === 'open' || state === 'closed' ? state : 'broken',
    };
  }
}
