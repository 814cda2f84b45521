/** A real etcd and kube-apiserver on loopback, in a temporary folder, with a tap between them. */
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { startApiServer, type ApiServer } from './apiserver.ts';
import { applyObject } from './apply.ts';
import { createClient, type ApiClient, type Endpoint, type KubeObject } from './client.ts';
import { ADMIN, issueCredentials, kubeconfigText, type User } from './credentials.ts';
import { startStore, type Store } from './etcd.ts';
import { chooseFlags, overriddenResources, type Flags } from './flags.ts';
import { findPrograms } from './programs.ts';
import { openWorkspace, type Child, type Workspace } from './workspace.ts';

export interface LabOptions {
  /** The folder that holds the programs. By default `KUBEBUILDER_ASSETS`, else `PATH`. */
  readonly assets?: string;
  /** Named without dashes. Those that `flags.ts` does not know to be safe are left out, with a note. */
  readonly apiServerFlags?: Flags;
  readonly etcdFlags?: Flags;
  /** Starts a second etcd with these flags, for events or whatever `etcd-servers-overrides` names. */
  readonly eventsEtcdFlags?: Flags;
  /** Whether etcd's version is to allow consistent reads from the cache. By default it is as it is. */
  readonly etcdCapable?: boolean;
  readonly manifests?: readonly KubeObject[];
  /** Users with tokens of their own. Any other user is impersonated. */
  readonly users?: readonly User[];
  /** By default every user may do everything. */
  readonly rbac?: boolean;
  readonly auditLog?: boolean;
}

export type Component = 'kube-scheduler' | 'kube-controller-manager';

export interface Lab {
  /** Such as `1.34.3`, and its minor release `1.34`. */
  readonly kubernetesVersion: string;
  readonly release: string;
  /** Where the lab differs from what it seems or was asked to be. They belong in a result's notes. */
  readonly notes: readonly string[];
  /** The log's path, when one was asked for. It goes when the lab stops. */
  readonly auditLog: string | null;
  readonly workspace: Workspace;
  readonly etcd: Store;
  readonly eventsEtcd: Store | null;
  readonly apiServer: ApiServer;
  /** A member of `system:masters`, so flow control never holds it up. */
  readonly admin: ApiClient;
  /** A new connection, closed with the lab. */
  connect(user: User): ApiClient;
  /** For one user. Its `headers` also make a single request of any client that user's. */
  endpoint(user: User): Endpoint;
  /** Writes a kubeconfig and returns its path. */
  kubeconfig(user: User): string;
  /** Creates or replaces objects, in order. A refusal is an `InputError`. */
  apply(objects: readonly KubeObject[]): Promise<void>;
  /** Runs it under its usual identity, with no port open. `args` are trusted: never take them from a file. */
  startComponent(component: Component, args?: readonly string[]): Child;
  /** Ends every process and removes the folder. */
  stop(): Promise<void>;
}

const COMPONENT_USERS = [{ name: 'system:kube-scheduler' }, { name: 'system:kube-controller-manager' }];
const COMPONENT_ARGUMENTS: Record<Component, string[]> = {
  'kube-scheduler': [],
  // Left to itself it makes a folder for volume plugins under /usr.
  'kube-controller-manager': ['--use-service-account-credentials', '--flex-volume-plugin-dir=volume-plugins'],
};

export async function withLab<Value>(options: LabOptions, use: (lab: Lab) => Promise<Value>): Promise<Value> {
  const lab = await startLab(options);
  try {
    return await use(lab);
  } finally {
    await lab.stop();
  }
}

export async function startLab(options: LabOptions = {}): Promise<Lab> {
  const programs = findPrograms(['etcd', 'kube-apiserver'], options.assets);
  const workspace = openWorkspace();
  const connections: (() => void)[] = [];
  const stop = async (): Promise<void> => {
    for (const close of connections.splice(0)) close();
    await workspace.close();
  };
  try {
    return { ...(await assemble({ options, programs, workspace, connections, notes: [] })), stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

interface Site {
  readonly options: LabOptions;
  readonly programs: Record<'etcd' | 'kube-apiserver', string>;
  readonly workspace: Workspace;
  /** What to close when the lab stops. */
  readonly connections: (() => void)[];
  readonly notes: string[];
}

async function assemble(site: Site): Promise<Omit<Lab, 'stop'>> {
  const { options, workspace } = site;
  const { apiServerFlags = {}, etcdFlags = {}, eventsEtcdFlags } = options;
  const named = overriddenResources(apiServerFlags);
  const moved = named.length === 0 && eventsEtcdFlags !== undefined ? ['/events'] : named;
  const etcd = await openStore(site, 'etcd', etcdFlags);
  const eventsEtcd = moved.length === 0 ? null : await openStore(site, 'events-etcd', eventsEtcdFlags ?? {});
  const overrides = moved.map((resource) => `${resource}#${eventsEtcd?.tap.url}`).join(',');

  const credentials = issueCredentials([...COMPONENT_USERS, ...(options.users ?? [])]);
  const auditLog = options.auditLog ? path.join(workspace.folder, 'audit.log') : null;
  const apiServer = await startApiServer(workspace, {
    program: site.programs['kube-apiserver'],
    args: [
      // One connection often stands for many clients, and the server's own limit is 100 streams.
      '--http2-max-streams-per-connection=10000',
      ...safeArguments(site, 'kube-apiserver', apiServerFlags),
      `--etcd-servers=${etcd.tap.url}`,
      ...(eventsEtcd === null ? [] : [`--etcd-servers-overrides=${overrides}`]),
      `--authorization-mode=${options.rbac ? 'Node,RBAC' : 'AlwaysAllow'}`,
    ],
    credentials,
    auditLog,
  });

  const endpoint = (user: User): Endpoint => ({
    url: apiServer.url,
    ca: apiServer.tls.cert,
    headers: credentials.headersFor(user),
  });
  const connect = (user: User): ApiClient => {
    const client = createClient(endpoint(user));
    site.connections.push(client.close);
    return client;
  };
  let kubeconfigs = 0;
  const kubeconfig = (user: User): string => {
    const file = path.join(workspace.folder, `kubeconfig-${++kubeconfigs}`);
    writeFileSync(file, kubeconfigText(apiServer.url, apiServer.tls.cert, credentials.kubeconfigUser(user)));
    return file;
  };
  const admin = connect(ADMIN);
  const apply = async (objects: readonly KubeObject[]): Promise<void> => {
    for (const object of objects) await applyObject(admin, object);
  };
  await apply(options.manifests ?? []);
  const { gitVersion } = await admin.json<{ gitVersion: string }>('/version');
  const [major, minor, patch] = gitVersion.match(/\d+/g) ?? [];
  return {
    kubernetesVersion: `${major}.${minor}.${patch}`,
    release: `${major}.${minor}`,
    notes: site.notes,
    auditLog,
    workspace,
    etcd,
    eventsEtcd,
    apiServer,
    admin,
    connect,
    endpoint,
    kubeconfig,
    apply,
    startComponent: (component, args = []) =>
      workspace.spawn(component, findPrograms([component], options.assets)[component], [
        ...COMPONENT_ARGUMENTS[component],
        ...args,
        `--kubeconfig=${kubeconfig({ name: `system:${component}` })}`,
        '--secure-port=0',
      ]),
  };
}

async function openStore(site: Site, name: string, flags: Flags): Promise<Store> {
  const store = await startStore(site.workspace, {
    name,
    program: site.programs.etcd,
    args: safeArguments(site, 'etcd', flags),
    ownWalFolder: Boolean(flags['wal-dir']),
    capable: site.options.etcdCapable,
  });
  site.connections.push(() => store.tap.close());
  if (store.presentedAs !== undefined) {
    const effect = site.options.etcdCapable ? 'allows' : 'does not allow';
    site.notes.push(
      `The lab presented ${name} ${store.version} to kube-apiserver as ${store.presentedAs}, ` +
        `a version that ${effect} consistent reads from the cache.`,
    );
  }
  return store;
}

function safeArguments(site: Site, component: 'etcd' | 'kube-apiserver', flags: Flags): string[] {
  const { args, leftOut } = chooseFlags(component, flags);
  if (leftOut.length > 0) {
    site.notes.push(`The lab ran ${component} without ${leftOut.map((name) => `--${name}`).join(', ')}.`);
  }
  return args;
}
