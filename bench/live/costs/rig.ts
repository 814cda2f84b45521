/** An etcd and some apiservers with no tap between them, whose processor time would be measured along. */
import { execFileSync } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { setPriority } from 'node:os';
import { ApiServer } from '../../../harness/lab/servers/apiserver.ts';
import { applyObject } from '../../../harness/lab/servers/apply.ts';
import { ApiClient, type Endpoint } from '../../../harness/lab/servers/client.ts';
import { ADMIN, Credentials, type User } from '../../../harness/lab/servers/credentials.ts';
import { freePort, LOOPBACK } from '../../../harness/lab/servers/loopback.ts';
import { findPrograms, isReferenceVersion } from '../../../harness/lab/servers/programs.ts';
import { Workspace, type Child } from '../../../harness/lab/servers/workspace.ts';
import { GIB } from '../../../model/kernel/units.ts';
import type { ReleaseName } from '../../../model/versions.ts';
import { serversOf } from '../machine.ts';
import { EtcdKeys } from './etcd-keys.ts';
import { definition } from './specimens.ts';

const ETCD_STOP_MS = 30_000;
const RAISED_PRIORITY = -15;

const EVERYONE_MAY = {
  apiVersion: 'rbac.authorization.k8s.io/v1',
  kind: 'ClusterRoleBinding',
  metadata: { name: 'everyone' },
  roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: 'cluster-admin' },
  subjects: [{ kind: 'Group', name: 'system:authenticated' }],
};

class RaisedWorkspace extends Workspace {
  override spawn(...args: Parameters<Workspace['spawn']>): Child {
    const child = super.spawn(...args);
    raisePriority(child);
    return child;
  }
}

/** So that other work on the machine does not slow a server. Linux weighs each session as a whole, if it is set to. */
function raisePriority({ group }: Child): void {
  if (process.getuid?.() !== 0 || group === undefined) return;
  setPriority(group, RAISED_PRIORITY);
  const session = `/proc/${group}/autogroup`;
  if (existsSync(session)) writeFileSync(session, String(RAISED_PRIORITY));
}

function versionOf(release: ReleaseName): string {
  const program = findPrograms(['kube-apiserver'], serversOf(release))['kube-apiserver'];
  return execFileSync(program, ['--version'], { encoding: 'utf8' }).trim();
}

/** Such as `1.34.3`. */
export function patchOf(release: ReleaseName): string {
  return /\d+\.\d+\.\d+/.exec(versionOf(release))?.[0] ?? release;
}

export class Rig {
  readonly workspace = new RaisedWorkspace();
  readonly servers: ApiServer[] = [];
  /** For the next apiservers that are started. */
  readonly options: { apiServerEnv?: NodeJS.ProcessEnv } = {};
  etcd!: Child;
  keys!: EtcdKeys;
  admin!: ApiClient;
  /** The reference server has no authorizers, validation or admission. */
  readonly isReference: boolean;
  private readonly credentials: Credentials;
  private etcdUrl = '';

  constructor(
    readonly release: ReleaseName,
    users: readonly User[] = [],
  ) {
    this.credentials = new Credentials(users);
    this.isReference = isReferenceVersion(versionOf(release));
  }

  /** Starts etcd and the first apiserver. */
  async start(flags: readonly string[] = [], etcdFlags: readonly string[] = []): Promise<void> {
    await this.startEtcd(etcdFlags);
    const server = await this.addServer(flags);
    await server.start(['/readyz', '/api/v1/namespaces/kube-node-lease', '/api/v1/namespaces/default']);
    this.admin = this.connect(ADMIN);
    if (!this.isReference) await applyObject(this.admin, EVERYONE_MAY);
    await applyObject(this.admin, definition());
  }

  /** It is yet to be started. */
  async addServer(flags: readonly string[] = []): Promise<ApiServer> {
    const { workspace, credentials } = this;
    const programs = findPrograms(['etcd', 'kube-apiserver'], serversOf(this.release));
    const site = { options: this.options, programs, workspace, credentials, notes: [] };
    const own = [
      `--etcd-servers=${this.etcdUrl}`,
      `--authorization-mode=${this.isReference ? 'AlwaysAllow' : 'Node,RBAC'}`,
    ];
    this.servers.push(new ApiServer(site, await freePort(), [...own, ...flags]));
    return this.servers[this.servers.length - 1];
  }

  connect(user: User, changes: Partial<Endpoint> = {}): ApiClient {
    const [{ url, tls }] = this.servers;
    const headers = this.credentials.headersFor(user);
    const client = new ApiClient({ url, ca: tls.cert, headers, wide: true, ...changes });
    this.workspace.connections.push(client);
    return client;
  }

  async restartEtcd(): Promise<void> {
    this.keys.close();
    await this.etcd.stop(ETCD_STOP_MS);
    await this.startEtcd();
  }

  /** On the data and the port of the one before, if there was one. */
  private async startEtcd(flags: readonly string[] = []): Promise<void> {
    this.etcdUrl ||= `http://${LOOPBACK}:${await freePort()}`;
    const [url, peerUrl] = [this.etcdUrl, `http://${LOOPBACK}:${await freePort()}`];
    this.etcd = this.workspace.spawn('etcd', findPrograms(['etcd'], serversOf(this.release)).etcd, [
      ...flags,
      '--data-dir=etcd',
      `--quota-backend-bytes=${8 * GIB}`,
      `--listen-client-urls=${url}`,
      `--advertise-client-urls=${url}`,
      `--listen-peer-urls=${peerUrl}`,
      `--initial-advertise-peer-urls=${peerUrl}`,
      `--initial-cluster=default=${peerUrl}`,
    ]);
    await this.etcd.awaitStart(() =>
      this.etcdMetrics().then(
        (text) => /^etcd_server_has_leader 1/m.test(text),
        () => false,
      ),
    );
    this.keys = new EtcdKeys(url);
    this.workspace.connections.push(this.keys);
  }

  async etcdMetrics(): Promise<string> {
    return (await fetch(`${this.etcdUrl}/metrics`)).text();
  }
}

export async function withRig<Value>(rig: Rig, use: (rig: Rig) => Promise<Value>): Promise<Value> {
  try {
    return await use(rig);
  } finally {
    await rig.workspace.close();
  }
}
