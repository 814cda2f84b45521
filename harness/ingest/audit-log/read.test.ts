import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { UNSET } from '../../../model/protocol.ts';
import { filesOf } from '../../io/files.ts';
import { InputError, type Problem } from '../../io/input-error.ts';
import { written } from '../import/testing/files.ts';
import { parseTimestamp, type AuditEvent } from './event.ts';
import { readOptionsOf } from './query.ts';
import { looksLikeAuditLog, readAuditLog } from './read.ts';
import { firstSightings } from './repeats.ts';
import { formsOf, gkeEntryOf } from './testing/forms.ts';
import { linesOf, START, times } from './testing/lines.ts';

// Long enough to span several chunks.
const lines = times(400, (at) => linesOf({ at, verb: 'list', user: 'zoë' })[0]);
const plain = `${lines.join('\n')}\n`;

async function read(content: string | Uint8Array) {
  const found: AuditEvent[] = [];
  const warnings: Problem[] = [];
  let recognized = true;
  for await (const input of filesOf(written({ log: content }).paths)) {
    const source = await input.open();
    recognized &&= looksLikeAuditLog(source);
    warnings.push(...(await readAuditLog(source, (event) => found.push(event))));
  }
  return { found: found.filter(firstSightings()), warnings, recognized };
}
const byTime = (events: AuditEvent[]) => events.toSorted((a, b) => a.receivedAt - b.receivedAt);

test.each(Object.entries(await formsOf(lines)))('reads a log: %s', async (name, content) => {
  const { found, warnings, recognized } = await read(content);
  expect({ warnings, recognized }).toEqual({ warnings: [], recognized: !name.includes('base64') });
  expect(found.map(({ user, receivedAt }) => `${user} ${receivedAt}`).sort()).toEqual(
    times(400, (at) => `zoë ${(START + at) * 1e6}`),
  );
  expect(byTime(found)).toEqual((await read(plain)).found);
});

test('mangled or cut input gives every event, a warning or a refusal', async () => {
  const some = lines.slice(0, 4);
  // Once its first letters are changed, nothing shows that base64 held an event.
  const forms = Object.entries(await formsOf(some))
    .filter(([name]) => !name.includes('base64'))
    .map(([, content]) => Buffer.from(content));
  const change = fc.tuple(fc.nat(), fc.oneof(fc.nat(255), fc.constantFrom(...Buffer.from('{}[]",\\\n#'))));
  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom(...forms),
      fc.array(change, { maxLength: 2 }),
      fc.nat(),
      async (form, changes, cut) => {
        const bytes = Buffer.from(form);
        for (const [at, byte] of changes) bytes[at % bytes.length] = byte;
        const given = changes.length > 0 ? bytes : bytes.subarray(0, cut % bytes.length);
        const outcome = await read(given).catch((error: unknown) => {
          expect(error).toBeInstanceOf(InputError);
        });
        if (!outcome || outcome.warnings.length > 0 || outcome.found.length >= some.length) return;
        // Nothing shows that a file was cut between two records, or in the last digits of a row.
        expect(changes).toEqual([]);
        const around = form.toString('latin1', Math.max(0, given.length - 4), given.length + 10);
        expect(around).toMatch(/[\r\n]|\}\{|\}\t/);
      },
    ),
    { seed: 13, numRuns: 600 },
  );
});

const second = JSON.parse(lines[1]);
const withSecond = (change: object) => `${lines[0]}\n${JSON.stringify({ ...second, ...change })}`;

test.each([
  [plain.slice(0, -40), 399, 400, 'is cut short or damaged'],
  [
    `${lines[0]}\ntoken=hunter2\nnull\n${lines[1]}`,
    2,
    2,
    /^this record is no audit event \(and 1 other like it\)$/,
  ],
  [`${lines[0].slice(90)}${lines[1]}\n${lines[2]}`, 1, 1, 'is cut short'],
  [JSON.stringify([{ log_s: lines[0] }, { log_s: lines[1].slice(0, 12) }], null, 1), 1, 5, 'is cut short'],
  [JSON.stringify([second, second], null, 1).slice(0, -9), 1, expect.any(Number), 'the JSON is cut short'],
  [withSecond({ responseStatus: undefined }), 2, 2, 'no response status'],
  [withSecond({ auditID: '' }), 2, 2, 'no ID'],
  [withSecond({ objectRef: undefined }), 2, 2, 'no object reference'],
  [withSecond({ user: undefined }), 1, 2, 'no user'],
  [withSecond({ requestReceivedTimestamp: '1/5/2026, 12:00:01.000 PM' }), 1, 2, 'RFC 3339'],
  [gzipSync(plain).subarray(0, -4), 400, undefined, 'compressed data is cut short'],
])('says what it could not read: %#', async (content, events, line, message) => {
  const { found, warnings } = await read(content);
  expect(found).toHaveLength(events);
  expect(warnings.map((warning) => [warning.line, warning.message])).toEqual([
    [line, expect.stringMatching(message)],
  ]);
});

test.each([
  [{ events: [lines[0]], nextToken: 'a' }, 'more pages'],
  [{ hits: { total: { value: 2 }, hits: [{ _source: second }] } }, 'more pages'],
  [{ hits: { total: { value: 1, relation: 'gte' }, hits: [{ _source: second }] } }, 'more pages'],
  [{ data: [{ attributes: second }], links: { next: 'a' } }, 'more pages'],
  [{ value: [second], '@odata.nextLink': 'a' }, 'more pages'],
  [{ _shards: { failed: 1 }, hits: { hits: [{ _source: second }] } }, 'incomplete'],
  [{ results: [[{ value: lines[0] }]], statistics: { recordsMatched: 2 } }, 'incomplete'],
  [{ results: [[{ value: lines[0] }]], status: 'Running' }, 'incomplete'],
  [{ tables: [{ rows: [[lines[0]]] }], error: { code: 'PartialError' } }, 'incomplete'],
])('believes a store that says there is more: %#', async (page, message) => {
  for (const indent of [0, 2]) {
    const { warnings } = await read(JSON.stringify(page, null, indent));
    expect(warnings).toMatchObject([{ message: expect.stringContaining(message) }]);
  }
});

test('an event that is quoted in a body did not happen', async () => {
  const event = { ...second, requestObject: { items: [lines[2], JSON.parse(lines[3])] } };
  for (const indent of [0, 2])
    expect((await read(JSON.stringify(event, null, indent))).found).toHaveLength(1);
});

test("reads GKE's entries, and says what they lack", async () => {
  const [line] = linesOf({ at: 1, verb: 'list', resource: 'jobs.batch', namespace: 'ci', status: 429 });
  const { found, warnings, recognized } = await read(JSON.stringify([gkeEntryOf(line)], null, 2));
  expect(found).toMatchObject([
    {
      user: 'operator',
      origin: '10.0.0.1',
      verb: 'list',
      resource: 'jobs.batch',
      namespace: 'ci',
      status: 429,
    },
  ]);
  expect([recognized, warnings]).toMatchObject([true, [{ message: expect.stringContaining('query') }]]);
});

test.each([
  ['', /is empty/],
  ['2017-03-21T03:57:09Z AUDIT: id="c9" ip="127.0.0.1"', /legacy format/],
  ['insertId: a\nprotoPayload:\n  serviceName: k8s.io', /in JSON or CSV/],
  ['{"verb":"get"}', /holds no audit events/],
  [Buffer.concat([gzipSync(plain).subarray(0, 20), Buffer.alloc(500, 0xff)]), /compressed data is damaged/],
])('says why there are no events: %#', async (content, why) => {
  await expect(read(content)).rejects.toThrow(why);
});

test('an event is new once, though its stages and other requests share its ID', async () => {
  const [event] = (await read(lines[0])).found;
  const events = times(5000, (index): AuditEvent => ({
    ...event,
    receivedAt: event.receivedAt + (index >> 1),
    stage: index % 2 ? 'ResponseStarted' : 'ResponseComplete',
  }));
  expect([...events, ...events].filter(firstSightings())).toHaveLength(5000);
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
