import { describe, expect, test } from 'vitest';
import { SECOND } from '../kernel/units.ts';
import { crash, restart } from './lifecycle.ts';
import {
  BACKEND,
  EVENTS_APART,
  GADGETS,
  Lab,
  labOf,
  narrow,
  narrowLevel,
  quietSetup,
  START,
} from './testing/lab.ts';

const stop = (lab: Lab, how: object = {}) => {
  restart(lab.world, lab.server, {
    graceful: false,
    downFor: 1.5 * SECOND,
    extraFill: 0,
    upgrade: false,
    ...how,
  });
  lab.wait(0);
};

describe('a kill', () => {
  test('is followed by the down time and the start-up time, and then by the first probe', () => {
    const lab = labOf({ apiServers: { startupTime: '7s' } });
    stop(lab);
    lab.until(12);
    expect(lab.serverLog()).toEqual(['0 unready', '0 down restarted', '8.5 up', '9 ready']);
    expect(lab.cacheLog('pods')).toEqual(['0 cold', '8.5 warm']);
    expect(lab.all('scan')[0].at).toBe(8.5 * SECOND + 1000);
    expect(lab.all('probe-failed')).toEqual([]);
  });

  test('resets its own watches and requests, and no others', () => {
    const lab = labOf({ servers: 2 });
    const watches = [0, 1].map((process) => lab.answer(lab.sendFrom({ process }, 'watch')).request);
    const writes = [0, 1].map((process) => lab.sendFrom({ process }, 'update'));
    stop(lab);
    expect(writes.map((write) => lab.answer(write))).toMatchObject([
      { status: 0, cause: 'reset' },
      { status: 200 },
    ]);
    expect(lab.all('watch-end')).toMatchObject([{ request: watches[0], how: 'reset' }]);
    expect(lab.all('commit')).toHaveLength(1);
  });

  test('starts none of the queued requests, and leaves no seat or memory taken', () => {
    const lab = labOf({ version: '1.32', manifests: narrowLevel() });
    for (let sent = 0; sent < 5; sent++) lab.send(narrow('alice'), 'list', { resourceVersion: 0 });
    stop(lab);
    lab.until(7);
    expect(lab.all('response').map(({ cause }) => cause)).toEqual(Array(5).fill('reset'));
    expect(lab.all('seat-wait')).toEqual([]);
    expect([lab.level('narrow').seatsInUse, lab.server.memory.lists]).toEqual([0, 0]);
  });

  test('answers a request that waits for its review once', () => {
    const lab = labOf();
    lab.until(1);
    lab.send({ resource: GADGETS, user: 'alice' }, 'get');
    lab.wait(500);
    stop(lab);
    lab.until(2);
    expect(lab.all('response')).toMatchObject([{ status: 0, cause: 'reset' }]);
  });

  test('of a server that is down begins its down time again, and reports nothing', () => {
    const lab = labOf();
    stop(lab);
    lab.until(3);
    stop(lab, { graceful: true });
    lab.until(12);
    expect(lab.serverLog()).toEqual(['0 unready', '0 down restarted', '8.5 up', '9 ready']);
  });

  test('abandons a fill, and does not report a cold cache as cold again', () => {
    const lab = labOf();
    lab.chill('pods', 7);
    lab.until(2);
    stop(lab);
    lab.chill('pods');
    lab.until(12);
    expect(lab.cacheLog('pods')).toEqual(['0 cold', '7.5 warm']);
  });

  test("lets a watch resume only from etcd's very last write, since the server's lease comes after its fills", () => {
    const lab = labOf();
    stop(lab);
    lab.until(7);
    const ends = [START + 1, START].map((resourceVersion) =>
      lab.seen('watch-end', lab.watch('pods', { resourceVersion })),
    );
    expect(ends).toMatchObject([[], [{ status: 410 }]]);
    expect(lab.ask('pods', 'get').revision).toBe(START + 2);
  });
});

describe('the supervisor', () => {
  /** Kills the server, and says how long it was down before its 4 s of start-up. */
  const downTime = (lab: Lab) => {
    const { now } = lab.world;
    crash(lab.world, lab.server, 'out-of-memory');
    while (lab.server.phase === 'down') lab.wait(SECOND);
    return (lab.world.now - now) / SECOND - 4;
  };

  test('waits 1 s, then 10 s, doubling to 5 minutes', () => {
    const lab = labOf();
    expect(Array.from({ length: 8 }, () => downTime(lab))).toEqual([1, 10, 20, 40, 80, 160, 300, 300]);
  });

  test.each([
    [600, 10],
    [601, 1],
  ])('after a run of %d s waits %d s', (length, wait) => {
    const lab = labOf();
    downTime(lab);
    lab.wait(length * SECOND);
    expect(downTime(lab)).toBe(wait);
  });

  test('forgets the crashes before a deliberate restart, and the slow fills of that restart', () => {
    const lab = labOf();
    downTime(lab);
    stop(lab, { extraFill: 100 * SECOND });
    lab.until(12);
    expect(downTime(lab)).toBe(1);
    lab.until(18);
    expect(lab.cacheLog('pods').at(-1)).toBe('17 warm');
  });

  test.each(['core', 'events'])('a server cannot start until it reaches the %s store', (store) => {
    const lab = labOf({ flags: EVENTS_APART });
    lab.outage(10, 'dead', store);
    stop(lab);
    lab.until(20);
    expect(lab.serverLog().slice(2)).toEqual(['14.5 up', '15 ready']);
  });

  test('it needs neither a quorum nor an aggregated server to start', () => {
    const lab = labOf();
    lab.outage(10, 'no-quorum');
    lab.inject({ type: 'backend-outage', backend: BACKEND, seconds: 10 });
    stop(lab);
    lab.until(6);
    expect(lab.serverLog().at(-1)).toBe('5.5 up');
  });

  test('it exits after dialing for 20 s, and each such exit adds to the backoff', () => {
    const lab = labOf();
    lab.until(601);
    lab.outage(200);
    stop(lab, { downFor: 0 });
    lab.until(700);
    expect(lab.serverLog().slice(2)).toEqual(
      [601 + 20, 621 + 1 + 20, 642 + 10 + 20].map((moment) => `${moment} down store-unreachable`),
    );
  });
});

describe('an upgrade', () => {
  const upgradable = () => {
    const upgrade = quietSetup({ version: '1.31', manifests: narrowLevel() }).server;
    return new Lab({ ...quietSetup({ version: '1.30' }), upgrade });
  };
  const sourceAfter = (lab: Lab, ...upgrades: boolean[]) => {
    for (const upgrade of upgrades) stop(lab, { upgrade });
    lab.wait(7 * SECOND);
    return lab.ask('pods', 'list').source;
  };

  test('takes effect when it is asked for, and lasts through later restarts', () => {
    const lab = upgradable();
    expect([false, true, false].map((upgrade) => sourceAfter(lab, upgrade))).toEqual([
      'etcd',
      'cache',
      'cache',
    ]);
  });

  test('survives a second restart before the server is back', () => {
    expect(sourceAfter(upgradable(), true, false)).toBe('cache');
  });

  test('with no release to go to changes nothing', () => {
    expect(sourceAfter(labOf({ version: '1.30' }), true)).toBe('etcd');
  });

  test('has known callers classified again', () => {
    const lab = upgradable();
    const caller = { id: 500, user: 'alice', groups: ['narrow'] };
    lab.answer(lab.sendFrom(caller));
    sourceAfter(lab, true);
    lab.sendFrom(caller);
    expect(lab.level('narrow').seatsInUse).toBe(1);
  });
});
