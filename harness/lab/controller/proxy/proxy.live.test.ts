import { spawn } from 'node:child_process';
import { once } from 'node:events';
import https from 'node:https';
import { afterAll, beforeAll, expect, test } from 'vitest';
import WebSocket from 'ws';
import { ApiClient } from '../../servers/client.ts';
import { ADMIN } from '../../servers/credentials.ts';
import { startLab } from '../../servers/lab.ts';
import { assetsOf } from '../../servers/testing/servers.ts';
import { waitUntil } from '../../servers/waiting.ts';
import { packageFile } from '../../../io/package-root.ts';
import { startProxy } from './proxy.ts';

const LIST = '/api/v1/namespaces';
const WATCH = `${LIST}?watch=True&resourceVersion=0`;
const PROTOBUF = { accept: 'application/vnd.kubernetes.protobuf' };
const all = () => true;
let lab, proxy, endpoint, client;

beforeAll(async () => {
  lab = await startLab({ assets: assetsOf('1.34'), etcdCapable: true });
  proxy = await startProxy(lab.endpoint(ADMIN), lab.apiServer.tls);
  const { clusters, users } = JSON.parse(proxy.kubeconfig);
  endpoint = {
    url: clusters[0].cluster.server,
    ca: Buffer.from(clusters[0].cluster['certificate-authority-data'], 'base64').toString(),
    headers: { authorization: `Bearer ${users[0].user.token}` },
  };
  client = new ApiClient(endpoint);
  await waitUntil(async () => (await client.request(`${LIST}?resourceVersion=0`)).status === 200, 120_000);
});
afterAll(async () => {
  client?.close();
  proxy?.close();
  await lab?.workspace.close();
});

test('it serves only its own token', async () => {
  const exchanges = proxy.record();
  for (const headers of [{ authorization: '' }, lab.endpoint(ADMIN).headers]) {
    expect((await client.request(LIST, { headers })).status).toBe(401);
  }
  expect(exchanges).toEqual([]);
});

test('it reads the same version from protobuf as from JSON', async () => {
  const exchanges = proxy.record();
  const { resourceVersion } = (await client.json(`${LIST}?limit=1`)).metadata;
  await client.request(`${LIST}?limit=1&resourceVersion=${resourceVersion}&resourceVersionMatch=Exact`, {
    headers: PROTOBUF,
  });
  const page = { revision: Number(resourceVersion) };
  expect(exchanges.map(({ answer }) => answer)).toMatchObject([page, page]);
});

test('it sees a real ERROR event in protobuf', async () => {
  const exchanges = proxy.record(() => ({ query: { resourceVersion: '999999999' } }));
  await client.request(
    `${WATCH}&sendInitialEvents=true&resourceVersionMatch=NotOlderThan&allowWatchBookmarks=true`,
    { headers: PROTOBUF },
  );
  expect(exchanges[0].end).toMatchObject({ how: 'error', status: 504 });
});

test.each([
  ['closed', 'closed', true],
  ['stream-reset', 'broken', true],
  ['reset', 'broken', false],
])('over HTTP/2, a cut that is %s leaves the watch %s', async (how, state, sparesOthers) => {
  proxy.record();
  const [watch, bystander] = [client.watch(WATCH), client.watch(`${WATCH}&labelSelector=spared`)];
  await Promise.all([watch.answer, bystander.answer]);
  proxy.cut(how, ({ labelSelector }) => labelSelector === '');
  await watch.ended;
  expect(watch.state).toBe(state);
  if (!sparesOthers) expect(await bystander.ended).toBe('reset');
  else expect(bystander.state).toBe('open');
  bystander.close();
});

test('over HTTP/1.1, a quiet watch gets its headers at once, and a reset is a TCP reset', async () => {
  proxy.record();
  const request = https.get(`${endpoint.url}${WATCH}&labelSelector=none`, {
    ca: endpoint.ca,
    headers: endpoint.headers,
  });
  const [response] = await once(request, 'response');
  response.on('error', () => {});
  const failed = once(request, 'error');
  proxy.cut('reset', all);
  expect((await failed)[0]).toMatchObject({ code: 'ECONNRESET', syscall: 'read' });
});

test('over WebSocket, a watch carries events and can be refused', async () => {
  const connect = () =>
    new WebSocket(`${endpoint.url}${WATCH}`, { ca: endpoint.ca, headers: endpoint.headers });
  proxy.record();
  const socket = connect();
  expect(JSON.parse(String((await once(socket, 'message'))[0])).type).toBe('ADDED');
  proxy.cut('closed', all);
  expect((await once(socket, 'close'))[0]).toBe(1000);

  proxy.record(() => ({ status: 429, retryAfter: 7 }));
  const [, response] = await once(connect(), 'unexpected-response');
  expect([response.statusCode, response.headers['retry-after']]).toEqual([429, '7']);
});

test('a closed port refuses connections until it is reopened', async () => {
  proxy.record();
  proxy.close();
  await expect.poll(async () => (await client.request(LIST)).failure).toBe('refused');
  await proxy.reopen();
  expect((await client.request(LIST)).status).toBe(200);
});

test('resetting a connection that is shutting down does not keep the process from exiting', async () => {
  const script = packageFile('harness/lab/controller/testing/reset-while-closing.ts');
  const args = ['--import', 'tsx', script, JSON.stringify(lab.apiServer.tls)];
  const child = spawn(process.execPath, args, { stdio: 'inherit', timeout: 120_000, killSignal: 'SIGKILL' });
  expect(await once(child, 'exit')).toEqual([0, null]);
});
