import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { UNSET } from '../../../model/protocol.ts';
import { written } from '../import/testing/files.ts';
import { filesOf } from '../../io/files.ts';
import { parseTimestamp, type AuditEvent } from './event.ts';
import { readOptionsOf } from './query.ts';
import { looksLikeAuditLog, readAuditLog } from './read.ts';
import { linesOf, START, times } from './testing/lines.ts';

// Long enough to span several chunks.
const lines = times(400, (at) => linesOf({ at, verb: 'list', user: 'zoë' })[0]);
const plain = `${lines.join('\n')}\n`;
const events = lines.map((line) => JSON.parse(line));
const each = (wrap: (line: string) => unknown) => lines.map((line) => JSON.stringify(wrap(line))).join('\n');

async function read(content: string | Uint8Array) {
  const source = await (await filesOf(written({ log: content }).paths).next()).value.open();
  const found: AuditEvent[] = [];
  const recognized = looksLikeAuditLog(source);
  const warnings = await readAuditLog(source, (event) => found.push(event));
  return { found, warnings, recognized };
}

test.each(
  Object.entries({
    plain,
    gzip: gzipSync(plain),
    'gzip members joined with cat': Buffer.concat([
      gzipSync(plain.slice(0, 5000)),
      gzipSync(plain.slice(5000)),
    ]),
    'CRLF with a byte order mark': `\uFEFF${plain.replaceAll('\n', '\r\n')}`,
    'CR alone': plain.replaceAll('\n', '\r'),
    'UTF-16': Buffer.from(`\uFEFF${plain}`, 'utf16le'),
    'spread out by jq': events.map((event) => JSON.stringify(event, null, 2)).join('\n'),
    'an array on one line': JSON.stringify(events),
    'an array spread out': JSON.stringify(events, null, 2),
    "a webhook's batch": JSON.stringify({ kind: 'EventList', items: events }),
    'behind a node name': lines.map((line) => `master-0 ${line}`).join('\n'),
    CloudWatch: JSON.stringify({ events: lines.map((message) => ({ timestamp: 1, message })) }, null, 4),
    'Azure Monitor': each((log) => ({ category: 'kube-audit', properties: { log } })),
  }),
)('reads a log: %s', async (_, content) => {
  const { found, warnings, recognized } = await read(content);
  expect({ warnings, recognized }).toEqual({ warnings: [], recognized: true });
  expect(found.map(({ user, receivedAt }) => `${user} ${receivedAt}`)).toEqual(
    times(400, (at) => `zoë ${(START + at) * 1e6}`),
  );
});

test('a cut last line is left out, with a warning', async () => {
  const { found, warnings } = await read(plain.slice(0, -40));
  expect(found).toHaveLength(399);
  expect(warnings).toMatchObject([{ line: 400, message: expect.stringContaining('last line is cut') }]);
});

test('a gzip file that ends early says so', async () => {
  await expect(read(gzipSync(plain).subarray(0, -300))).rejects.toThrow('cut short');
});

test('other lines are counted, and never quoted', async () => {
  const { warnings } = await read(`${lines[0]}\ntoken=hunter2\nnull\n${lines[1]}`);
  expect(warnings).toMatchObject([
    { line: 2, message: 'this line and 1 more are no whole audit events, and are left out' },
  ]);
});

test.each([
  ['', /is empty/],
  ['2017-03-21T03:57:09Z AUDIT: id="c9" ip="127.0.0.1"', /legacy format/],
  ['{"protoPayload":{}}', /Google Cloud/],
  ['{"verb":"get"}', /holds no audit events/],
  [Buffer.concat([gzipSync(plain).subarray(0, 20), Buffer.alloc(500, 0xff)]), /compressed data is damaged/],
])('says why there are no events: %#', async (content, why) => {
  await expect(read(content)).rejects.toThrow(why);
});

test('the impersonated user counts, and a pod tells replicas apart before an address', async () => {
  const event = JSON.parse(linesOf({ at: 0, verb: 'get', resource: 'jobs.batch', pod: 'ci-7' })[0]);
  const { found } = await read(JSON.stringify({ ...event, impersonatedUser: { username: 'bob' } }));
  expect(found).toMatchObject([{ user: 'bob', origin: 'ci-7', resource: 'jobs.batch' }]);
});

test('times keep their microseconds, in any zone', () => {
  const noon = START * 1e6;
  const texts = ['12:00:01.000001Z', '12:00:59.999999Z', '12:01:00.000000Z', '13:00:00+01:00', '12:00:00.5Z'];
  expect(texts.map((text) => parseTimestamp(`2026-01-05T${text}`) - noon)).toEqual([
    1_000_001, 59_999_999, 60e6, 0, 500_000,
  ]);
  expect(parseTimestamp('yesterday')).toBeNaN();
});

test('options are read as the server reads them', () => {
  expect(
    readOptionsOf(
      '/api/v1/pods?resourceVersion=&labelSelector=app+in+%28a%29&sendInitialEvents=True&limit=x&continue=',
    ),
  ).toMatchObject({
    resourceVersion: UNSET,
    labelSelector: 'app in (a)',
    sendInitialEvents: true,
    limit: 0,
    continues: false,
  });
  expect(readOptionsOf('/api/v1/pods?fieldSelector=%zz&resourceVersion=0')).toMatchObject({
    fieldSelector: '%zz',
    resourceVersion: 0,
  });
});
