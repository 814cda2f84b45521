import { readFileSync } from 'node:fs';
import path from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { logOf, times, type Sent } from '../../ingest/audit-log/testing/lines.ts';
import { stampede } from '../../ingest/import/testing/command.ts';
import { captured, written } from '../../ingest/import/testing/files.ts';
import { InputError } from '../../io/input-error.ts';
import type { Result } from '../../result/result.ts';
import { judged, offenders, verdictOf } from './testing/judged.ts';

const CAPTURED = captured('audit-restart-1.34.log.gz');
const lines = gunzipSync(readFileSync(CAPTURED)).toString().trim().split('\n');
const essence = ({ verdicts, timeline }: Result) => ({ verdicts, timeline });

/** A watch that is refused `count` times with Retry-After: 2, and then opens. */
const refused = (count: number, every: number, sender: Partial<Sent> = {}): Sent[] =>
  times(count + 1, (attempt) => ({
    verb: 'watch',
    query: 'resourceVersion=5',
    ...sender,
    at: (sender.at ?? 0) + attempt * every,
    ...(attempt < count && { status: 429, retryAfter: 2 }),
  }));

describe("kube-scheduler's log across a restart", () => {
  test('has 14 refusals, and Retry-After is honored', async () => {
    const { folder } = written({});
    const { status, stdout } = await stampede(
      'audit',
      CAPTURED,
      '-o',
      'json',
      '--property',
      'retry-after-honored',
      '--output-dir',
      folder,
    );
    expect(status).toBe(0);
    expect(JSON.parse(stdout)).toMatchObject({
      evidence: 'live',
      kubernetesVersion: '1.34',
      verdicts: [{ property: 'retry-after-honored', status: 'held' }],
      timeline: {
        clients: [{ client: 'system:kube-scheduler', throttled: 14, informers: 18 }],
        recovery: [{ text: 'pods cache cold' }, { text: 'pods cache warm' }],
      },
    });
    expect(readFileSync(path.join(folder, 'report.md'), 'utf8')).toContain('14 refusals');
  });

  test('holds no property that a log cannot show', async () => {
    const { verdicts } = await judged({ log: lines.join('\n') });
    expect(
      verdicts
        .filter(({ status }) => status !== 'not-exercised')
        .map(({ property, status }) => `${property} ${status}`),
    ).toEqual([
      'no-retry-storm held',
      'retry-after-honored held',
      'terminal-errors-stop held',
      'watches-resume held',
    ]);
  });

  test('is judged the same however its lines are ordered, split, repeated or packed', async () => {
    const expected = essence(await judged({ log: lines.join('\n') }));
    for (const shuffled of fc.sample(fc.shuffledSubarray(lines, { minLength: lines.length }), {
      seed: 7,
      numRuns: 3,
    })) {
      const result = await judged({
        'a.log': `${shuffled.slice(0, 150).join('\n')}\n${lines[0].slice(0, 99)}`,
        'b.log.gz': gzipSync(shuffled.slice(100).join('\r\n')),
        'rotated.log': '',
      });
      expect(essence(result)).toEqual(expected);
      expect(result.notes).toContainEqual(expect.stringMatching(/a\.log:151: this record is cut/));
    }
  });

  test('would fail if Retry-After had asked for more', async () => {
    const result = await judged({
      log: lines.join('\n').replaceAll('"retryAfterSeconds":2', '"retryAfterSeconds":5'),
    });
    expect(offenders(result)).toEqual({ 'retry-after-honored': ['system:kube-scheduler'] });
  });

  test.each([
    ['from another address', '127.0.0.2'],
    ['from the same address', '127.0.0.1'],
  ])('is not spoiled by a second replica %s', async (_, address) => {
    const later = (time: string) =>
      new Date(Date.parse(time) + 400).toISOString().replace('Z', `${time.slice(23, 26)}Z`);
    const twin = lines.map((line) =>
      line
        .replace('"auditID":"', '$&twin-')
        .replace('127.0.0.1', address)
        .replace(/\d{4}-\d\d-\d\dT[\d:.]+Z/g, later),
    );
    const result = await judged({ log: [...lines, ...twin].join('\n') });
    expect(offenders(result)).toEqual({});
    expect(verdictOf(result, 'retry-after-honored').status).toBe('held');
    expect(result.timeline?.clients).toMatchObject([{ throttled: 28 }]);
  });
});

test('a hot loop is named beside a sound client, with its requests', async () => {
  const result = await judged([
    ...refused(5, 2.01, { user: 'sound' }),
    ...refused(200, 0.01, { user: 'hot' }),
  ]);
  expect(offenders(result)).toEqual({ 'no-retry-storm': ['hot'], 'retry-after-honored': ['hot'] });
  expect(verdictOf(result, 'retry-after-honored').details).toMatchObject({
    lines: expect.arrayContaining([
      '2026-01-05T12:00:00.000Z  watch pods at 5: 429 (cache-warming), Retry-After: 2',
    ]),
    mend: expect.stringContaining('Retry-After'),
  });
});

test('programs that share a user are told apart by their user agents', async () => {
  const result = await judged([
    ...refused(5, 2.01, { agent: 'sound/1' }),
    ...refused(9, 0.5, { agent: 'hasty/1' }),
  ]);
  expect(offenders(result)).toEqual({ 'retry-after-honored': ['operator (hasty)'] });
});

test.each<[string, (replica: number) => Partial<Sent>]>([
  ['pods', (replica) => ({ pod: `agent-${replica}` })],
  ['addresses', (replica) => ({ ip: `10.0.0.${replica}` })],
  ['nothing but their open watches', () => ({})],
])(
  '100 replicas told apart by %s are not one client, and a hasty fleet is still caught',
  async (_, identity) => {
    const fleet = (every: number) =>
      times(100, (replica) => refused(6, every, { at: replica / 53, ...identity(replica) })).flat();
    expect(offenders(await judged(fleet(2.01)))).not.toHaveProperty('retry-after-honored');
    expect(offenders(await judged(fleet(2.01)))).not.toHaveProperty('no-retry-storm');
    expect(offenders(await judged(fleet(0.5)))).toHaveProperty('retry-after-honored', ['operator']);
  },
);

test('watches that end at once are a storm, even when each end is logged after the next request', async () => {
  const result = await judged(
    times(100, (attempt) => ({
      at: attempt * 0.01,
      verb: 'watch',
      query: 'resourceVersion=5',
      lasts: 0.015,
    })),
  );
  expect(offenders(result)).toMatchObject({ 'no-retry-storm': ['operator'] });
});

test("flow control's bare 429 asks for a second at least", async () => {
  const attempts = (every: number) =>
    times(5, (attempt): Sent => ({ at: attempt * every, verb: 'list', status: 429 }));
  expect(offenders(await judged(attempts(1.01)))).toEqual({});
  expect(offenders(await judged(attempts(0.3)))).toEqual({ 'retry-after-honored': ['operator'] });
});

test('polls, writes and runs of kubectl are no retries', async () => {
  const result = await judged([
    ...times(20, (at): Sent => ({ at, verb: 'list', ...(at > 5 && { status: 429, retryAfter: 8 }) })),
    ...times(50, (at): Sent => ({ at: at / 10, verb: 'update', status: 429, retryAfter: 8 })),
    ...times(50, (at): Sent => ({ at, verb: 'list', agent: 'kubectl/v1.34.3', status: 403 })),
  ]);
  expect(offenders(result)).toEqual({});
});

test.each([
  ['every second', 1],
  ['back to back', 0.01],
])('a client that lists %s and never watches is still named for retrying hot', async (_, interval) => {
  const result = await judged([
    ...times(5, (index): Sent => ({ at: index * interval, verb: 'list' })),
    ...times(50, (index): Sent => ({ at: 8 + index / 100, verb: 'list', status: 500 })),
  ]);
  expect(offenders(result)).toHaveProperty('no-retry-storm', ['operator']);
});

test('an informer that is forbidden has to slow down', async () => {
  const result = await judged(times(70, (at) => ({ at, verb: 'list', status: 403 })));
  expect(offenders(result)).toEqual({
    'terminal-errors-stop': ['operator'],
    'backoff-on-failure': ['operator'],
  });
});

test('a list is needless only after a watch that ran its time, since a log hides a 410', async () => {
  const relist = (lasts: number): Sent[] => [
    { at: 0, verb: 'watch', query: 'resourceVersion=5&timeoutSeconds=300', lasts },
    { at: lasts + 0.1, verb: 'list' },
  ];
  expect(offenders(await judged(relist(300)))).toEqual({ 'watches-resume': ['operator'] });
  expect(verdictOf(await judged(relist(100)), 'watches-resume').status).toBe('not-exercised');
});

test('a watch that began before the log does not stretch its timeline', async () => {
  const [, end] = logOf([{ at: -500, verb: 'watch', lasts: 501 }]).split('\n');
  const { stats, timeline } = await judged({
    log: `${end}\n${logOf(times(11, (at) => ({ at, verb: 'get' })))}`,
  });
  expect(stats.simulatedSeconds).toBeCloseTo(10, 1);
  expect(timeline?.clients).toMatchObject([{ requests: 11, informers: 1 }]);
});

test.each([
  ['hello', /holds no audit events/],
  [
    logOf([{ at: 0, verb: 'get' }]).replace('ResponseComplete', 'RequestReceived'),
    /has to log the stage ResponseComplete/,
  ],
])('a log with nothing to judge is an error: %#', async (log, why) => {
  await expect(judged({ log })).rejects.toThrow(why);
});

test('any field of an event may hold anything', async () => {
  const events = lines.slice(60, 110).map((line) => JSON.parse(line));
  const change = fc.tuple(
    fc.nat(events.length - 1),
    fc.constantFrom(...Object.keys(events[40])),
    fc.jsonValue({ maxDepth: 2 }),
  );
  await fc.assert(
    fc.asyncProperty(fc.array(change, { minLength: 5 }), async (changes) => {
      const changed = structuredClone(events);
      for (const [index, field, value] of changes) changed[index][field] = value;
      const outcome = await judged({ log: changed.map((event) => JSON.stringify(event)).join('\n') }).catch(
        (error) => error,
      );
      expect(outcome instanceof InputError || outcome.kind === 'Result').toBe(true);
    }),
    { seed: 3, numRuns: 25 },
  );
});
