import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { PROPERTIES } from '../../../properties/catalog.ts';
import { formsOf, gkeEntryOf } from '../../ingest/audit-log/testing/forms.ts';
import { linesOf, logOf, START, times, type Sent } from '../../ingest/audit-log/testing/lines.ts';
import { stampede } from '../../ingest/import/testing/command.ts';
import { written, type Files } from '../../ingest/import/testing/files.ts';
import { InputError } from '../../io/input-error.ts';
import { audit } from './audit.ts';
import { judged, offenders, verdictOf } from './testing/judged.ts';

const retries = (user: string, every: number) =>
  times(5, (attempt): Sent => ({ at: attempt * every, verb: 'list', status: 429, user }));
const clean = logOf(retries('patient', 1.5));
const hot = retries('hot', 0.3).flatMap(linesOf);
const inFolder = (files: Files) => audit([written(files).folder], { properties: PROPERTIES });

test('every form gives what the plain log gives, and beside it counts once', async () => {
  const forms = await formsOf(hot);
  const { verdicts, timeline } = await inFolder({ clean, hot: forms.plain });
  expect(verdicts).toContainEqual(
    expect.objectContaining({ property: 'retry-after-honored', offenders: ['hot'] }),
  );
  for (const files of [...Object.entries(forms).map(([name, form]) => ({ [name]: form })), forms])
    expect(await inFolder({ '0': clean, ...files }), Object.keys(files)[0]).toMatchObject({
      complete: true,
      verdicts,
      timeline,
    });
});

test.each(
  Object.entries({
    'cut.log': hot[0].slice(0, 200),
    'cut.gz': gzipSync(hot.join('\n')).subarray(0, 60),
    'cut.json': JSON.stringify({ events: hot }, null, 2).slice(0, 60),
    'legacy.log': '2017-03-21T03:57:09Z AUDIT: id="c9" ip="127.0.0.1"',
    'export.yaml': 'protoPayload:\n  serviceName: k8s.io',
    'logs.zst': Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0]),
    'audit-2.log': 'Error from server (Forbidden)',
  }),
)('%s in a folder makes the result partial, and is named', async (name, content) => {
  const { complete, notes } = await inFolder({ clean, [name]: content });
  expect(complete).toBe(false);
  expect(notes).toContainEqual(expect.stringMatching(`^Not read in full: .*${name}`));
});

test('files that hold no events leave the result whole, and are named', async () => {
  const { complete, notes } = await inFolder({
    clean,
    'audit-policy.yaml': 'apiVersion: audit.k8s.io/v1\nkind: Policy',
    'audit.log': '',
    'drill.png': Buffer.from([0x89, 0x50, 0]),
    'pods.json': JSON.stringify({ items: [{ kind: 'Pod' }] }, null, 2),
  });
  expect(complete).toBe(true);
  expect(notes?.[1]).toMatch(/audit-policy.yaml.*audit.log.*drill.png.*pods.json/);
});

test('events are found however late in a file they begin', async () => {
  const result = await inFolder({ clean, late: `${'\n'.repeat(200_000)}${hot.join('\n')}` });
  expect(offenders(result)).toHaveProperty('retry-after-honored', ['hot']);
});

test('a named file is used, or named with the reason', async () => {
  const serverLogs = written({ quiet: 'I0105 12:00:01.000000       1 a.go:1] hello' }).paths;
  expect(await judged({ clean, none: '{"events": []}' }, { serverLogs })).toMatchObject({
    complete: true,
    notes: [
      expect.anything(),
      expect.stringMatching(/Not used: .*none: it holds no/),
      expect.stringMatching(/Not used: .*quiet/),
    ],
  });
  expect(await judged({ clean, other: 'hello' })).toMatchObject({ complete: false });
  await expect(audit([...written({ clean }).paths, 'absent'], { properties: PROPERTIES })).rejects.toThrow(
    'absent: no such file',
  );
});

test('a partial result does not exit with 0, and no output holds a secret', async () => {
  const secret = {
    requestURI: '/api/v1/pods?access_token=SEKRET&labelSelector=a%3DSEKRET',
    requestObject: { data: 'SEKRET' },
    annotations: { note: 'SEKRET' },
    responseStatus: { code: 429, message: 'SEKRET', details: { retryAfterSeconds: 1 } },
  };
  const lines = hot.map((line) => JSON.stringify({ ...JSON.parse(line), ...secret }));
  const metric = { instance: 'https://admin:SEKRET@probe/a?token=SEKRET' };
  const { folder, paths } = written({
    'query.json': JSON.stringify([{ metric, values: [0, 9].map((at) => [START + at, '1']) }]),
    clean,
    'a.json': '{\n"a" "SEKRET"}',
    'b.csv': `message\n"{""SEKRET`,
    'c.log': `${lines.join('\n')}\nSEKRET\n{"auditID":"SEKRET`,
  });
  const out = path.join(folder, 'out');
  const run = (logs: string[]) => stampede('audit', ...logs, '--metrics', paths[0], '--output-dir', out);
  expect((await run(paths.slice(1, 3))).status).toBe(2);
  const { status, stdout, stderr } = await run(paths.slice(1));
  const files = readdirSync(out, { withFileTypes: true }).filter((entry) => entry.isFile());
  const outputs = [
    stdout,
    stderr,
    ...files.map(({ name }) => readFileSync(path.join(out, name), 'utf8')),
  ].join();
  expect(status).toBe(1);
  expect(outputs).toContain('probe/a');
  expect(outputs).not.toContain('SEKRET');
});

test("a mangled log, scrape, query or server's log gives a result or a refusal", async () => {
  const samples = {
    log: clean,
    scrapes: [0, 9].map((at) => `${START + at}\netcd_requests_total{type="pods"} ${at}\n`).join(''),
    query: JSON.stringify([{ metric: {}, values: [0, 9].map((at) => [START + at, '1']) }]),
    server: ['Version: v1.33.4', 'Serving securely', 'check failed: readyz', 'cacher (pods): initialized']
      .map((text, at) => `I0105 12:00:0${at}.000000       1 a.go:1] ${text}\n`)
      .join(''),
  };
  const names = Object.keys(samples) as (keyof typeof samples)[];
  const splice = fc.tuple(
    fc.constantFrom(...names),
    fc.nat(),
    fc.nat(40),
    fc.stringMatching(/^[\d{}",e\n-]{0,3}$/),
  );
  await fc.assert(
    fc.asyncProperty(splice, async ([name, place, length, inserted]) => {
      const [text, at] = [samples[name], place % samples[name].length];
      const mangled = text.slice(0, at) + inserted + text.slice(at + length);
      const [log, scrapes, query, server] = written({ ...samples, [name]: mangled }).paths;
      const outcome = await audit([log], {
        properties: PROPERTIES,
        metrics: [scrapes, query],
        serverLogs: [server],
      }).catch((error) => error);
      expect(outcome instanceof InputError || outcome.kind === 'Result', String(outcome)).toBe(true);
    }),
    { seed: 13, numRuns: 100 },
  );
});

describe("GKE's entries", () => {
  const fromGke = (sent: Sent[]) =>
    judged({ log: JSON.stringify(sent.flatMap(linesOf).map(gkeEntryOf).reverse()) });

  test('can show a violation', async () => {
    expect(offenders(await fromGke(retries('hot', 0.3)))).toEqual({ 'retry-after-honored': ['hot'] });
  });

  test('never show that a property holds, and take no watch for a failure', async () => {
    const watches = times(30, (index): Sent => ({ at: 9 + index * 300, verb: 'watch', lasts: 299 }));
    const result = await fromGke([...retries('operator', 1.5), ...watches]);
    expect(result.verdicts.filter(({ status }) => status !== 'not-exercised')).toEqual([]);
    expect(verdictOf(result, 'watches-resume').reason).toContain('GKE');
    expect(result.notes?.join()).toContain('nothing of backoff-on-failure');
  });
});
