import { randomBytes } from 'node:crypto';
import type { OutgoingHttpHeaders } from 'node:http2';

export interface User {
  readonly name: string;
  readonly groups?: readonly string[];
}

export const ADMIN: User = { name: 'admin', groups: ['system:masters'] };

export interface Credentials {
  /** The contents of `--token-auth-file`. */
  readonly tokenFile: string;
  /** A known user's own token. Anyone else is impersonated by the administrator. */
  headersFor(user: User): OutgoingHttpHeaders;
  /** The same, as the `user` of a kubeconfig. */
  kubeconfigUser(user: User): object;
}

export function newToken(): string {
  return randomBytes(24).toString('hex');
}

export function issueCredentials(users: readonly User[]): Credentials {
  const identity = ({ name, groups = [] }: User): string => JSON.stringify([name, groups]);
  const issued = new Map([ADMIN, ...users].map((user) => [identity(user), { ...user, token: newToken() }]));
  const adminToken = issued.get(identity(ADMIN))?.token;
  const quoted = (text: string): string => `"${text.replaceAll('"', '""')}"`;
  return {
    tokenFile: [...issued.values()]
      .map(({ token, name, groups = [] }, index) => {
        const columns = [token, name, `user-${index}`, ...(groups.length > 0 ? [groups.join(',')] : [])];
        return `${columns.map(quoted).join(',')}\n`;
      })
      .join(''),
    headersFor(user) {
      const token = issued.get(identity(user))?.token;
      if (token !== undefined) return { authorization: `Bearer ${token}` };
      return {
        authorization: `Bearer ${adminToken}`,
        'impersonate-user': user.name,
        'impersonate-group': [...(user.groups ?? [])],
      };
    },
    kubeconfigUser(user) {
      const token = issued.get(identity(user))?.token;
      return token === undefined ? { token: adminToken, as: user.name, 'as-groups': user.groups } : { token };
    },
  };
}

export function kubeconfigText(server: string, ca: string, user: object, namespace = 'default'): string {
  const name = 'stampede';
  const cluster = { server, 'certificate-authority-data': Buffer.from(ca).toString('base64') };
  const config = {
    apiVersion: 'v1',
    kind: 'Config',
    'current-context': name,
    clusters: [{ name, cluster }],
    users: [{ name, user }],
    contexts: [{ name, context: { cluster: name, user: name, namespace } }],
  };
  return JSON.stringify(config, null, 2);
}
