import { generateKeyPairSync } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { createClient } from './client.ts';
import { ADMIN, type Credentials } from './credentials.ts';
import { freePort, LOOPBACK } from './loopback.ts';
import { awaitStart, type Child, type Workspace } from './workspace.ts';

export interface StartOptions {
  /** The path that has to answer 200: by default `/readyz`. With null, nothing is waited for. */
  readonly waitFor?: string | null;
}

export interface ApiServer {
  readonly url: string;
  /** The serving certificate followed by its authority's, and its key, as PEM. They outlast restarts. */
  readonly tls: { readonly cert: string; readonly key: string };
  /** The latest process. */
  child(): Child;
  /** Kills it. */
  stop(): Promise<void>;
  start(options?: StartOptions): Promise<void>;
  restart(options?: StartOptions): Promise<void>;
}

export interface ApiServerOptions {
  readonly program: string;
  readonly args: readonly string[];
  readonly credentials: Credentials;
  readonly auditLog: string | null;
}

// Webhooks, aggregated servers and kubelets are dialed through a socket that does not exist. So no
// object, whoever creates it, makes the server connect to anything.
const NO_EGRESS = {
  apiVersion: 'apiserver.k8s.io/v1beta1',
  kind: 'EgressSelectorConfiguration',
  egressSelections: ['cluster', 'controlplane'].map((name) => ({
    name,
    connection: { proxyProtocol: 'HTTPConnect', transport: { uds: { udsName: 'the-lab-has-no-egress' } } },
  })),
};
const AUDIT_POLICY = { apiVersion: 'audit.k8s.io/v1', kind: 'Policy', rules: [{ level: 'Metadata' }] };

export async function startApiServer(workspace: Workspace, options: ApiServerOptions): Promise<ApiServer> {
  const port = await freePort();
  const url = `https://${LOOPBACK}:${port}`;
  const args = [...options.args, ...ownArguments(workspace.folder, port, options)];
  const pem = (name: string): string => {
    const file = path.join(workspace.folder, 'certs', name);
    return existsSync(file) ? readFileSync(file, 'utf8') : '';
  };
  const answers = async (probe: string): Promise<boolean> => {
    const ca = pem('apiserver.crt');
    if (ca === '') return false;
    const client = createClient({ url, ca, headers: options.credentials.headersFor(ADMIN) });
    const { status } = await client.request(probe, { timeoutMs: 10_000 });
    client.close();
    return status === 200;
  };

  let child: Child;
  const start: ApiServer['start'] = async ({ waitFor = '/readyz' } = {}) => {
    child = workspace.spawn('kube-apiserver', options.program, args);
    if (waitFor !== null) await awaitStart(child, () => answers(waitFor));
  };
  const latest = (): Child => child;
  await start();
  // The server makes its own namespaces a moment after it turns ready.
  for (const namespace of ['default', 'kube-system', 'kube-node-lease']) {
    await awaitStart(latest(), () => answers(`/api/v1/namespaces/${namespace}`));
  }
  return {
    url,
    tls: { cert: pem('apiserver.crt'), key: pem('apiserver.key') },
    child: latest,
    stop: () => child.stop(),
    start,
    async restart(how) {
      await child.stop();
      await start(how);
    },
  };
}

function ownArguments(folder: string, port: number, { credentials, auditLog }: ApiServerOptions): string[] {
  const file = (name: string, contents: string): string => {
    writeFileSync(path.join(folder, name), contents);
    return name;
  };
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const signingKey = file('signing.key', privateKey.export({ type: 'sec1', format: 'pem' }).toString());
  const audit = (log: string): string[] => [
    `--audit-log-path=${log}`,
    `--audit-policy-file=${file('audit-policy.json', JSON.stringify(AUDIT_POLICY))}`,
    '--audit-log-maxsize=100000',
  ];
  return [
    `--bind-address=${LOOPBACK}`,
    `--advertise-address=${LOOPBACK}`,
    `--secure-port=${port}`,
    '--endpoint-reconciler-type=none',
    '--cert-dir=certs',
    `--token-auth-file=${file('tokens.csv', credentials.tokenFile)}`,
    `--egress-selector-config-file=${file('egress.json', JSON.stringify(NO_EGRESS))}`,
    `--service-account-key-file=${signingKey}`,
    `--service-account-signing-key-file=${signingKey}`,
    '--service-account-issuer=https://localhost',
    '--service-cluster-ip-range=10.0.0.0/16',
    '--allow-privileged=true',
    // With no controller manager, no namespace has the service account that this plugin insists on.
    '--disable-admission-plugins=ServiceAccount',
    ...(auditLog === null ? [] : audit(auditLog)),
  ];
}
