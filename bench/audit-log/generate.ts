/** Writes the audit log of a busy cluster of 5,000 nodes, at the level Metadata. */
import { randomUUID } from 'node:crypto';
import { closeSync, openSync, writeSync } from 'node:fs';

const NODES = 5000;
const REQUESTS_PER_SECOND = 1500;
const START = Date.UTC(2026, 0, 5);

interface Request {
  readonly user: string;
  readonly program: string;
  readonly verb: string;
  readonly resource: string;
  readonly apiGroup?: string;
  readonly namespace?: string;
  readonly name?: string;
  readonly query?: string;
  readonly refused?: boolean;
}

/** A third are heartbeats, and half are lists and watches, which cost the most to read. */
function requestOf(index: number, node: number): Request {
  const kubelet = { user: `system:node:node-${node}`, program: 'kubelet' };
  const agent = { user: 'system:serviceaccount:logging:agent', program: 'agent' };
  const watch = `allowWatchBookmarks=true&resourceVersion=${index}&timeoutSeconds=${300 + (index % 300)}&watch=true`;
  const ownPods = `fieldSelector=spec.nodeName%3Dnode-${node}`;
  const team = `ci-${node % 400}`;
  const name = `settings-${Math.floor(index / 6 / NODES) % 10}`;
  switch (index % 6) {
    case 0:
      return {
        ...agent,
        verb: 'watch',
        resource: 'pods',
        query: `${ownPods}&${watch}`,
        refused: index % 60 === 0,
      };
    case 1:
      return {
        ...kubelet,
        verb: 'watch',
        resource: 'configmaps',
        namespace: team,
        name,
        query: `fieldSelector=metadata.name%3D${name}&${watch}`,
      };
    case 2:
      return {
        user: `system:serviceaccount:${team}:runner`,
        program: 'runner',
        verb: 'list',
        resource: 'pods',
        namespace: team,
        query: 'labelSelector=app%3Dbuild&limit=500',
      };
    case 3:
      return {
        ...agent,
        verb: 'patch',
        resource: 'devices',
        apiGroup: 'iot.example.com',
        namespace: team,
        name: `device-${index}`,
      };
    default:
      return {
        ...kubelet,
        verb: 'update',
        resource: 'leases',
        apiGroup: 'coordination.k8s.io',
        namespace: 'kube-node-lease',
        name: `node-${node}`,
      };
  }
}

function linesOf(index: number): string {
  const node = (Math.floor(index / 6) * 7919) % NODES;
  const { user, program, verb, query, refused, ...objectRef } = requestOf(index, node);
  const now = START + (index * 1000) / REQUESTS_PER_SECOND;
  const time = (after: number): string => new Date(now + after).toISOString().replace('Z', '417Z');
  const event = {
    kind: 'Event',
    apiVersion: 'audit.k8s.io/v1',
    level: 'Metadata',
    auditID: randomUUID(),
    stage: 'ResponseComplete',
    requestURI: `/api/v1/namespaces/${objectRef.namespace}/${objectRef.resource}?${query ?? 'timeout=10s'}`,
    verb,
    user: { username: user, groups: ['system:authenticated'] },
    sourceIPs: [`10.1.${node >> 8}.${node & 255}`],
    userAgent: `${program}/v1.34.3 (linux/amd64) kubernetes/df11db1`,
    objectRef,
    responseStatus: refused
      ? { code: 429, message: 'storage is (re)initializing', details: { retryAfterSeconds: 1 } }
      : { metadata: {}, code: 200 },
    requestReceivedTimestamp: time(0),
    stageTimestamp: time(verb === 'watch' && !refused ? 15_000 : 3),
    annotations: { 'authorization.k8s.io/decision': 'allow', 'authorization.k8s.io/reason': '' },
  };
  const started = verb === 'watch' ? [{ ...event, stage: 'ResponseStarted', stageTimestamp: time(2) }] : [];
  return [...started, event].map((line) => `${JSON.stringify(line)}\n`).join('');
}

export function generateLog(file: string, bytes: number): void {
  const descriptor = openSync(file, 'w');
  for (let index = 0, size = 0; size < bytes; index += 1000) {
    size += writeSync(
      descriptor,
      Array.from({ length: 1000 }, (_, offset) => linesOf(index + offset)).join(''),
    );
  }
  closeSync(descriptor);
}
