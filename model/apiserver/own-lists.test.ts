import { describe, expect, test } from 'vitest';
import { APISERVER } from '../protocol.ts';
import { labOf, type LabOptions } from './testing/lab.ts';

/** The server listens at 4.5 s. */
const started = (options: LabOptions, slow: Record<string, number>, until = 130) => {
  const lab = labOf(options).restartSlowly(slow);
  lab.until(until);
  const scans = lab.all('scan').filter(({ request }) => request?.caller.client === APISERVER);
  return { log: lab.serverLog().slice(3), scanned: scans.map(({ resource }) => resource) };
};

describe('the repair of NodePorts', () => {
  test.each(['1.31', '1.34', '1.37'])('on %s ends a server whose services were cold for 12 s', (version) => {
    expect(started({ version }, { services: 8.5 }).log).toEqual(['14 ready']);
    expect(started({ version }, { services: 12 }).log).toEqual([
      '64.5 down startup-hook',
      '69.5 up',
      '70 ready',
    ]);
  });

  test.each([
    { version: '1.30' },
    { etcd: { version: '3.5.12' } },
    { flags: { 'watch-cache-sizes': 'services#0' } },
  ])('is answered by etcd with %j', (options) => {
    expect(started(options, { services: 20 }).log).toEqual(['5 ready']);
  });

  test('lasts longer after a slow start, since Retry-After has grown by then', () => {
    expect(started({ apiServers: { startupTime: '20s' } }, { services: 20 }).log).toEqual(['43 ready']);
  });

  test('spends no attempt while etcd does not answer', () => {
    const lab = labOf().restartSlowly();
    lab.outage(30, 'no-quorum');
    lab.until(70);
    expect(lab.serverLog().slice(3)).toEqual(['31 ready']);
  });
});

describe("a server's own informers", () => {
  test('up to 1.34 read a cold collection from etcd, and what has no cache', () => {
    expect(started({}, { pods: 90 })).toEqual({ log: ['5 ready'], scanned: ['pods', 'secrets'] });
    expect(started({}, {}).scanned).toEqual(['secrets']);
  });

  test.each([{ version: '1.35' }, { version: '1.37' }, { gates: 'WatchListClient=true' }])(
    'with %j keep it unready until the cache is warm, past the timeout of the hook',
    (options) => {
      const { log, scanned } = started(options, { pods: 90 });
      // Retry-After has grown to 30 s by then.
      expect(parseInt(log[0])).toBeGreaterThan(94.5);
      expect([log, scanned]).toEqual([[expect.stringContaining('ready')], ['secrets']]);
    },
  );

  test('list when the server cannot stream', () => {
    expect(started({ version: '1.35', gates: 'WatchList=false' }, { pods: 90 }).log).toEqual(['5 ready']);
  });

  test('keep it unready for as long as a large list takes', () => {
    const { log } = started({ resources: { pods: { objects: 100_000, objectSize: 8000 } } }, {});
    expect(parseInt(log[0])).toBeGreaterThan(15);
  });
});
