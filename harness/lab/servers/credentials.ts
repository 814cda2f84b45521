import { randomBytes } from 'node:crypto';
import type { OutgoingHttpHeaders } from 'node:http2';

export interface User {
  readonly name: string;
  readonly groups?: readonly string[];
}

export const ADMIN: User = { name: 'admin', groups: ['system:masters'] };

export function newToken(): string {
  return randomBytes(24).toString('hex');
}

const identity = ({ name, groups = [] }: User): string => JSON.stringify([name, groups]);

/** A known user has a token of its own. Anyone else is impersonated by the administrator. */
export class Credentials {
  /** The contents of `--token-auth-file`. */
  tokenFile = '';
  private readonly tokens = new Map<string, string>();

  constructor(users: readonly User[]) {
    for (const [index, user] of [ADMIN, ...users].entries()) {
      const token = newToken();
      const groups = user.groups?.length ? [user.groups.join(',')] : [];
      const columns = [token, user.name, `user-${index}`, ...groups];
      this.tokenFile += `${columns.map((text) => `"${text.replaceAll('"', '""')}"`).join(',')}\n`;
      this.tokens.set(identity(user), token);
    }
  }

  /** The `user` of a kubeconfig. */
  kubeconfigUser(user: User): { token?: string; as?: string; 'as-groups'?: readonly string[] } {
    const token = this.tokens.get(identity(user));
    return token ? { token } : { ...this.kubeconfigUser(ADMIN), as: user.name, 'as-groups': user.groups };
  }

  headersFor(user: User): OutgoingHttpHeaders {
    const { token, as, 'as-groups': groups = [] } = this.kubeconfigUser(user);
    const impersonation = as !== undefined && { 'impersonate-user': as, 'impersonate-group': [...groups] };
    return { authorization: `Bearer ${token}`, ...impersonation };
  }
}

export function kubeconfigText(server: string, ca: string, user: object): string {
  const name = 'stampede';
  const cluster = { server, 'certificate-authority-data': Buffer.from(ca).toString('base64') };
  const config = {
    apiVersion: 'v1',
    kind: 'Config',
    'current-context': name,
    clusters: [{ name, cluster }],
    users: [{ name, user }],
    contexts: [{ name, context: { cluster: name, user: name, namespace: 'default' } }],
  };
  return JSON.stringify(config, null, 2);
}
