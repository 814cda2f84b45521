export const START = Date.UTC(2026, 0, 5, 12) / 1000;

export interface Sent {
  /** Seconds from START. */
  at: number;
  verb: string;
  /** `pods`, or `plural.group`. */
  resource?: string;
  subresource?: string;
  namespace?: string;
  name?: string;
  query?: string;
  user?: string;
  groups?: string[];
  agent?: string;
  ip?: string;
  pod?: string;
  status?: number;
  retryAfter?: number;
  /** How long a watch lasts. By default its end is not logged. */
  lasts?: number;
}

export function timestamp(at: number) {
  const micros = Math.round(at * 1e6) + START * 1e6;
  return new Date(Math.floor(micros / 1000))
    .toISOString()
    .replace('Z', `${String(micros % 1000).padStart(3, '0')}Z`);
}

let requests = 0;

/** The lines that an apiserver logs for one request, at the level Metadata. */
export function linesOf(sent: Sent) {
  const { at, verb, namespace, name, subresource, status = 200, retryAfter, pod } = sent;
  const [, resource, apiGroup] = /^([^.]+)(?:\.(.*))?$/.exec(sent.resource ?? 'pods')!;
  const auditID = `request-${requests++}`;
  const line = (stage: string, after: number) =>
    JSON.stringify({
      kind: 'Event',
      apiVersion: 'audit.k8s.io/v1',
      auditID,
      stage,
      requestURI: `/${apiGroup ? `apis/${apiGroup}` : 'api'}/v1/${resource}?${sent.query ?? ''}`,
      verb,
      user: {
        username: sent.user ?? 'operator',
        groups: [...(sent.groups ?? []), 'system:authenticated'],
        extra: pod && { 'authentication.kubernetes.io/pod-name': [pod] },
      },
      sourceIPs: [sent.ip ?? '10.0.0.1'],
      userAgent: sent.agent ?? 'manager/v0.0.0 (linux/amd64)',
      objectRef: { resource, apiGroup, namespace, name, subresource },
      responseStatus: {
        code: status,
        ...(retryAfter && {
          message: 'storage is (re)initializing',
          details: { retryAfterSeconds: retryAfter },
        }),
      },
      requestReceivedTimestamp: timestamp(at),
      stageTimestamp: timestamp(at + after),
    });
  if (verb !== 'watch') return [line('ResponseComplete', 0.002)];
  const lasts = status >= 400 ? 0.002 : sent.lasts;
  return [line('ResponseStarted', 0.001), ...(lasts === undefined ? [] : [line('ResponseComplete', lasts)])];
}

export const logOf = (requests: Sent[]) => `${requests.flatMap(linesOf).join('\n')}\n`;

export const times = <Item>(count: number, make: (index: number) => Item) =>
  Array.from({ length: count }, (_, index) => make(index));
