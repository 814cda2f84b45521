import { appendFileSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { AuditTail } from './audit-tail.ts';

const line = (stage: string, userAgent = 'kube-scheduler/v1.34.3'): string =>
  `${JSON.stringify({
    kind: 'Event',
    auditID: 'one',
    stage,
    verb: 'watch',
    requestURI: '/apis/apps/v1/replicasets?resourceVersion=7&watch=true',
    userAgent,
    objectRef: { resource: 'replicasets', apiGroup: 'apps' },
    responseStatus: { code: 200 },
    requestReceivedTimestamp: '2025-01-01T00:00:00.000000Z',
    stageTimestamp: '2025-01-01T00:00:02.000000Z',
  })}\n`;

it("follows a component's watch through a log that is written in pieces, and once cut short", () => {
  const folder = mkdtempSync(path.join(tmpdir(), 'stampede-tail-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const file = path.join(folder, 'audit.log');
  const tail = new AuditTail(file);
  const openAfter = (text: string): number => {
    appendFileSync(file, text);
    tail.read();
    return tail.watches.size;
  };
  const started = line('ResponseStarted');
  expect(openAfter(line('ResponseStarted', 'curl/8') + started.slice(0, 200))).toBe(0);
  expect(openAfter(started.slice(200))).toBe(1);
  expect(openAfter(started.slice(0, 50) + line('ResponseComplete'))).toBe(0);
  expect(tail.requests).toMatchObject([
    { component: 'kube-scheduler', resource: 'replicasets.apps', status: 200 },
  ]);
  expect(tail.requests[0].answeredAt - tail.requests[0].at).toBeCloseTo(2000);
});
