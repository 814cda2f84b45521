import { describe, expect, test } from 'vitest';
import { START, times, timestamp, type Sent } from '../../ingest/audit-log/testing/lines.ts';
import { written, type Files } from '../../ingest/import/testing/files.ts';
import { judged, offenders, verdictOf } from './testing/judged.ts';

const steady = (seconds: number) => times(seconds + 1, (at): Sent => ({ at, verb: 'get' }));

describe('--server-log', () => {
  const start = (podsWarmAt: number): [number, string][] => [
    [69, 'httplog.go:134] "HTTP" verb="GET"'],
    [72, 'flags.go:64] FLAG: --v="2"'],
    [72.5, 'server.go:150] Version: v1.33.4'],
    [73, 'cacher.go:460] cacher (leases.coordination.k8s.io): initialized'],
    [74, 'secure_serving.go:211] Serving securely on [::]:6443'],
    [75, 'healthz.go:311] informer-sync check failed: readyz'],
    [podsWarmAt, 'cacher.go:471] "cacher initialized" group="" resource="pods"'],
    [90, 'controller.go:615] quota admission added evaluator'],
  ];
  const klog = (at: number, text: string) => `I0105 ${timestamp(at).slice(11, -1)}       1 ${text}`;
  const logged = (lines: string[]) => ({ serverLogs: written({ server: lines.join('\n') }).paths });

  test.each(
    Object.entries({
      klog,
      "a runtime's timestamps, with klog in local time": (at: number, text: string) =>
        `${timestamp(at)} stderr F ${klog(at + 3600, text)}`,
      JSON: (at: number, text: string) => {
        const [, msg, resource] = /\] "?(.*?)(?:" group="" resource="(.*)")?$/.exec(text)!;
        return JSON.stringify({ ts: (START + at) * 1000, msg, group: resource && '', resource });
      },
    }),
  )('gives the recovery: %s', async (_, format) => {
    const result = await judged(steady(100), logged(start(80).map(([at, text]) => format(at, text))));
    expect(result.kubernetesVersion).toBe('1.33');
    expect(result.timeline?.recovery.map(({ at, text }) => `${at} ${text}`)).toEqual([
      '69 down',
      '73 leases.coordination.k8s.io cache warm',
      '74 up',
      '76 ready',
      '80 pods cache warm',
    ]);
    expect(offenders(result)).toEqual({ 'ready-means-warm': ['kube-apiserver'] });
  });

  test('holds ready-means-warm only when the log shows the moment of readiness', async () => {
    const lines = start(75.5).map(([at, text]) => klog(at, text));
    const status = async (shown: string[]) =>
      verdictOf(await judged(steady(100), logged(shown)), 'ready-means-warm').status;
    expect([await status(lines), await status(lines.filter((line) => !line.includes('readyz')))]).toEqual([
      'held',
      'not-exercised',
    ]);
  });

  test("makes the fleet's rate after a restart count", async () => {
    const wave = times(3000, (index): Sent => ({ at: 140 + index / 100, verb: 'create', user: 'late' }));
    const result = await judged(
      [...steady(240), ...wave],
      logged(start(75.5).map(([at, text]) => klog(at, text))),
    );
    expect(offenders(result)).toEqual({ 'no-retry-storm': ['late'] });
  });

  test.each([
    [['hello'], /no line has a time/],
    [[klog(7200, 'server.go:150] Version: v1.33.4')], /not in UTC/],
  ])('refuses %j', async (lines, why) => {
    await expect(judged(steady(10), logged(lines))).rejects.toThrow(why);
  });
});

describe('--metrics', () => {
  const curves = async (files: Files) => {
    const { timeline } = await judged(steady(4), { metrics: [written(files).folder] });
    return Object.fromEntries(
      timeline!.charts
        .filter(({ section }) => section === 'etcd')
        .map(({ title, series }) => [title, series[0].values]),
    );
  };
  // The counter starts again between the last two readings.
  const readings = [
    [0, 100],
    [2, 300],
    [4, 50],
  ];
  const scrape = (count: number, stamp = '') =>
    `# TYPE etcd_requests_total counter\n${['get', 'list'].map((operation) => `etcd_requests_total{operation="${operation}"} ${count} ${stamp}\n`).join('')}`;
  const range = (metric: object) =>
    JSON.stringify({
      status: 'success',
      data: {
        resultType: 'matrix',
        result: [{ metric, values: readings.map(([at, count]) => [START + at, String(2 * count)]) }],
      },
    });

  test.each(
    Object.entries<Files>({
      'scrapes under lines of time': {
        all: readings
          .map(([at, count]) => `${at === 2 ? `# ${timestamp(at)}` : START + at}\n${scrape(count)}`)
          .join(''),
      },
      'samples with their own times': {
        all: readings.map(([at, count]) => scrape(count, String((START + at) * 1000))).join(''),
      },
      'a file for each time': Object.fromEntries(
        readings.map(([at, count]) => [`etcd-${START + at}.txt`, scrape(count)]),
      ),
      'a range query': { 'query.json': range({ __name__: 'etcd_requests_total' }) },
    }),
  )('gives rates from %s', async (_, files) => {
    expect(await curves(files)).toEqual({ 'etcd requests': [200, 200, 50, 50, null] });
  });

  test("gives a mean latency and a size, and draws an expression under its file's name", async () => {
    const etcd = (at: number) =>
      `${START + at}\netcd_disk_wal_fsync_duration_seconds_sum ${at}\netcd_disk_wal_fsync_duration_seconds_count ${at * 250}\netcd_mvcc_db_total_size_in_bytes 2.097152e+06\n`;
    expect(await curves({ etcd: etcd(0) + etcd(2), 'p99.json': range({}) })).toEqual({
      'Mean etcd latency': [4, 4, null, null, null],
      'etcd database size': [2, 2, null, null, null],
      p99: [600, 600, 100, 100, null],
    });
  });

  test.each([
    [scrape(1) + scrape(2), /:5: this scrape has no time/],
    [scrape(1), /two readings or more/],
    ['{"data":{"result":[]}}', /matched no series/],
    ['go_goroutines 5', /none of etcd's metrics/],
    ['{"status":"error"}', /not the answer of \/api\/v1\/query_range/],
  ])('refuses %j', async (file, why) => {
    await expect(curves({ file })).rejects.toThrow(why);
  });
});

describe('--converged', () => {
  const recovered: Sent[] = [
    { at: 0, verb: 'watch', status: 429 },
    { at: 2, verb: 'watch' },
  ];
  const convergence = async (log: Sent[], converged?: string) =>
    verdictOf(await judged(log, { converged }), 'eventual-convergence');

  test('decides eventual-convergence, which a log alone cannot', async () => {
    expect(await convergence(recovered)).toMatchObject({
      status: 'not-exercised',
      reason: expect.stringContaining('--converged'),
    });
    expect(await convergence(recovered, 'exit 0')).toMatchObject({ status: 'held' });
    expect(await convergence(recovered, 'exit 4')).toMatchObject({
      status: 'violated',
      reason: expect.stringContaining('status 4'),
    });
  });

  test('does not excuse a client that lives on and never asks again', async () => {
    expect(await convergence([recovered[0], ...steady(200)], 'exit 0')).toMatchObject({
      status: 'violated',
      offenders: ['operator'],
    });
  });

  test('a command that cannot run is an error, and no verdict', async () => {
    await expect(convergence(recovered, './no-such-check')).rejects.toThrow(/could not be run/);
  });
});
