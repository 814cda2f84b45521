export interface User {
  readonly name: string;
  /** Complete, as authentication gives them. */
  readonly groups: readonly string[];
}

/** The namespace and name in a service account's user name; null for any other user. */
export function serviceAccountOf(user: string): { namespace: string; name: string } | null {
  const parts = /^system:serviceaccount:([^:]+):([^:]+)$/.exec(user);
  return parts && { namespace: parts[1], name: parts[2] };
}

/** A user's own groups, and those that authentication adds (`MakeGroupNames` among others, 1.30–1.37). */
export function groupsOf(user: string, groups: readonly string[] = []): string[] {
  const all = new Set(groups);
  const account = serviceAccountOf(user);
  if (account) all.add('system:serviceaccounts').add(`system:serviceaccounts:${account.namespace}`);
  if (user.startsWith('system:node:')) all.add('system:nodes');
  if (user === 'system:anonymous') all.add('system:unauthenticated');
  if (!all.has('system:unauthenticated')) all.add('system:authenticated');
  return [...all];
}
