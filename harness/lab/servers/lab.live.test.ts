import { existsSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import net from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { InputError } from '../../io/input-error.ts';
import { keyPrefix } from './etcd-calls.ts';
import { startLab, type Lab } from './lab.ts';
import { freePort, listen } from './loopback.ts';
import { assetsOf, LIVE_RELEASES } from './testing/servers.ts';

const PODS = '/api/v1/namespaces/default/pods';
const PREFIX = keyPrefix('pods');

const pod = (name) => ({
  apiVersion: 'v1',
  kind: 'Pod',
  metadata: { name },
  spec: { containers: [{ name: 'main', image: 'none' }] },
});
const tenantSchema = {
  apiVersion: 'flowcontrol.apiserver.k8s.io/v1',
  kind: 'FlowSchema',
  metadata: { name: 'tenants' },
  spec: {
    priorityLevelConfiguration: { name: 'workload-low' },
    matchingPrecedence: 400,
    rules: [
      {
        subjects: [{ kind: 'Group', group: { name: 'tenants' } }],
        resourceRules: [{ verbs: ['*'], apiGroups: ['*'], resources: ['*'], namespaces: ['*'] }],
      },
    ],
  },
};

function processesIn(folder) {
  return readdirSync('/proc').filter((pid) => {
    try {
      return readlinkSync(`/proc/${pid}/cwd`).startsWith(folder);
    } catch {
      return false;
    }
  });
}

function listeningAddresses(pids) {
  const sockets = pids.flatMap((pid) =>
    readdirSync(`/proc/${pid}/fd`).flatMap((fd) => {
      try {
        return /^socket:\[(\d+)/.exec(readlinkSync(`/proc/${pid}/fd/${fd}`))?.[1] ?? [];
      } catch {
        return [];
      }
    }),
  );
  return ['/proc/net/tcp', '/proc/net/tcp6']
    .filter(existsSync)
    .flatMap((table) => readFileSync(table, 'utf8').trim().split('\n'))
    .map((row) => row.trim().split(/\s+/))
    .filter((columns) => columns[3] === '0A' && sockets.includes(columns[9]))
    .map((columns) => columns[1].split(':')[0]);
}

describe.each(LIVE_RELEASES)('the lab on %s', (release) => {
  let lab: Lab;
  let elsewhere;
  let dialed = 0;
  const outsider = net.createServer((socket) => {
    dialed++;
    socket.destroy();
  });
  const cachedNames = async () =>
    JSON.parse((await lab.admin.request(`${PODS}?resourceVersion=0`)).body).items?.map(
      ({ metadata }) => metadata.name,
    );

  beforeAll(async () => {
    const port = await freePort();
    await listen(outsider, port);
    elsewhere = `127.0.0.1:${port}`;
    lab = await startLab({
      assets: assetsOf(release),
      apiServerFlags: {
        'max-requests-inflight': '100',
        'etcd-servers': `http://${elsewhere}`,
        'etcd-servers-overrides': `/events#http://${elsewhere}`,
      },
      etcdCapable: true,
      manifests: [tenantSchema, pod('a'), pod('b'), pod('c')],
      users: [{ name: 'ann', groups: ['tenants'] }],
      auditLog: true,
    });
  });
  afterAll(async () => {
    outsider.close();
    await lab?.workspace.close();
  });

  test('says what it runs and what it changed', () => {
    expect(lab.release).toBe(release);
    expect(lab.notes).toContain('The lab ran kube-apiserver without --etcd-servers.');
    expect(lab.notes.some((note) => note.includes('presented etcd'))).toBe(
      lab.etcd.tap.presentAs !== undefined,
    );
  });

  test.each(['ann', 'bob'])('classifies and logs %s, by token or by impersonation', async (name) => {
    const { headers } = await lab.connect({ name, groups: ['tenants'] }).request(PODS);
    const schema = await lab.admin.json('/apis/flowcontrol.apiserver.k8s.io/v1/flowschemas/tenants');
    expect(headers['x-kubernetes-pf-flowschema-uid']).toBe(schema.metadata.uid);
    await expect.poll(() => readFileSync(lab.auditLog!, 'utf8')).toContain(`"username":"${name}"`);
  });

  test('counts what etcd serves, and a capable etcd keeps consistent lists in the cache', async () => {
    const { tap } = lab.etcd;
    await expect.poll(cachedNames).toEqual(['a', 'b', 'c']);
    const served = async (query) => {
      const since = tap.calls.length;
      await lab.admin.json(`${PODS}?${query}`);
      return tap.keysServed(`${PREFIX}default/`, since);
    };
    expect(await served('resourceVersion=0')).toBe(0);
    await expect.poll(() => served('')).toBe(release === '1.30' ? 3 : 0);
    const since = tap.calls.length;
    await lab.admin.json(`${PODS}/a`);
    expect(tap.keysServed(PREFIX, since)).toBe(1);
  });

  test('keeps events in the second etcd', async () => {
    const involvedObject = { kind: 'Pod', namespace: 'default', name: 'a' };
    await lab.apply([{ apiVersion: 'v1', kind: 'Event', metadata: { name: 'seen' }, involvedObject }]);
    const wrote = ({ tap }) => tap.calls.some(({ key }) => key === `${keyPrefix('events')}default/seen`);
    expect([wrote(lab.etcd), wrote(lab.eventsEtcd)]).toEqual([false, true]);
  });

  test("stalls, resumes and cuts a cache's etcd watch without losing an event", async () => {
    const { resourceVersion } = (await lab.admin.json(`${PODS}?resourceVersion=0`)).metadata;
    const watch = lab.admin.watch(`${PODS}?watch=true&resourceVersion=${resourceVersion}`);
    const seen = () => watch.events.map(({ object }) => object.metadata.name);
    expect((await watch.answer).status).toBe(200);
    const resume = lab.etcd.tap.stallWatches(PREFIX);
    await lab.apply([pod('d')]);
    await sleep(500);
    expect(seen()).toEqual([]);
    resume();
    await expect.poll(seen).toEqual(['d']);
    lab.etcd.tap.cutWatches(PREFIX);
    await expect.poll(async () => (await lab.admin.request(`${PODS}/a`)).status).toBe(200);
    await lab.apply([pod('e')]);
    await expect.poll(seen).toEqual(['d', 'e']);
    watch.close();
    expect(await watch.ended).toBe('hung-up');
  });

  test('lets no webhook be called', async () => {
    const rules = [{ operations: ['CREATE'], apiGroups: [''], apiVersions: ['v1'], resources: ['secrets'] }];
    const clientConfig = { url: `https://${elsewhere}/` };
    await lab.apply([
      {
        apiVersion: 'admissionregistration.k8s.io/v1',
        kind: 'ValidatingWebhookConfiguration',
        metadata: { name: 'hook' },
        webhooks: [
          {
            name: 'a.example.com',
            rules,
            clientConfig,
            sideEffects: 'None',
            admissionReviewVersions: ['v1'],
          },
        ],
      },
    ]);
    const create = { method: 'POST', body: { metadata: { generateName: 'secret-' } } };
    await expect
      .poll(async () => (await lab.admin.request('/api/v1/namespaces/default/secrets', create)).body)
      .toContain('the-lab-has-no-egress');
    expect(dialed).toBe(0);
  });

  test('holds a fill across a restart, and compacts', async () => {
    const old = await lab.etcd.revision();
    const watch = lab.admin.watch(`${PODS}?watch=true&resourceVersion=0`);
    await watch.answer;
    const releaseFill = lab.etcd.tap.holdFill(PREFIX);
    await lab.apiServer.child.stop();
    expect(await watch.ended).toBe('reset');
    expect((await lab.admin.request(PODS)).failure).toBe('refused');
    await lab.apiServer.start();
    const cold = await lab.admin.request(`${PODS}?watch=true&resourceVersion=0`, { timeoutMs: 5000 });
    expect([cold.status, cold.failure]).toEqual(release === '1.30' ? [0, 'client-timeout'] : [429, null]);
    releaseFill();
    await expect.poll(cachedNames).toHaveLength(5);

    await lab.apply([pod('f')]);
    await lab.etcd.compact();
    const exact = await lab.admin.request(`${PODS}?resourceVersion=${old}&resourceVersionMatch=Exact`);
    expect(exact.status).toBe(410);
  });

  test('runs the scheduler and the controller manager, and listens on loopback alone', async () => {
    const components = [lab.startComponent('kube-scheduler'), lab.startComponent('kube-controller-manager')];
    for (const { name } of components) {
      const lease = `/apis/coordination.k8s.io/v1/namespaces/kube-system/leases/${name}`;
      await expect.poll(async () => (await lab.admin.request(lease)).status).toBe(200);
    }
    const addresses = listeningAddresses(processesIn(lab.workspace.folder));
    expect(addresses).toEqual(Array(5).fill('0100007F'));
    await Promise.all(components.map((component) => component.stop()));
  });

  test('stops gracefully, and leaves nothing behind', async () => {
    // It waits a minute for open watches.
    await lab.apiServer.child.stop(150_000);
    expect(lab.apiServer.child.exit).toEqual({ code: 0, signal: null });
    await lab.workspace.close();
    expect(processesIn(lab.workspace.folder)).toEqual([]);
    expect(existsSync(lab.workspace.folder)).toBe(false);
  });
});

test("a flag that the server refuses is reported in the server's words", async () => {
  const starting = startLab({
    assets: assetsOf('1.34'),
    apiServerFlags: { 'feature-gates': 'NoSuchGate=true' },
  });
  await expect(starting).rejects.toThrow(InputError);
  await expect(starting).rejects.toThrow(/kube-apiserver exited with status 1[^]*NoSuchGate/);
});
