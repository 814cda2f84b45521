/** What the real scheduler and controller manager ask for, read from the apiserver's audit log as it grows. */
import { parseRelease } from '../../../model/versions.ts';
import type { Component, LabOptions } from '../servers/lab.ts';
import { bytesFrom } from '../servers/log-file.ts';

export interface Audited {
  readonly component: Component;
  readonly verb: string;
  readonly resource: string;
  readonly namespace: string;
  readonly query: URLSearchParams;
  readonly status: number;
  /** By `performance.now()`. */
  readonly at: number;
  readonly answeredAt: number;
}

interface AuditEvent {
  auditID: string;
  stage: string;
  verb: string;
  requestURI: string;
  objectRef?: { resource?: string; apiGroup?: string; namespace?: string };
  responseStatus?: { code?: number };
  requestReceivedTimestamp: string;
  stageTimestamp: string;
}

const AGENT = /"userAgent":"(kube-scheduler|kube-controller-manager)\//;

/** A lab with a log that tells when a watch ends. */
export function withAuditLog(options: LabOptions, version: string): LabOptions {
  if (!parseRelease(version)?.auditsWatchesEarly) return { ...options, auditLog: true };
  const gates = [options.apiServerFlags?.['feature-gates'], 'APIServingWithRoutine=false'].filter(Boolean);
  const apiServerFlags = { ...options.apiServerFlags, 'feature-gates': gates.join(',') };
  return { ...options, apiServerFlags, auditLog: true };
}

export class AuditTail {
  /** In the order of their answers. */
  readonly requests: Audited[] = [];
  /** The watches that are open, by audit id. A killed server logs no end, so clear it then. */
  readonly watches = new Map<string, Audited>();
  private position = 0;

  constructor(private readonly file: string) {}

  read(): void {
    const unread = bytesFrom(this.file, this.position);
    const wholeLines = unread.subarray(0, unread.lastIndexOf('\n') + 1);
    this.position += wholeLines.length;
    for (const line of wholeLines.toString().split('\n')) this.take(line);
  }

  private take(line: string): void {
    const component = AGENT.exec(line)?.[1] as Component | undefined;
    if (component === undefined) return;
    // A killed server may leave half a line, which its successor's first one then follows.
    const event = JSON.parse(line.slice(line.lastIndexOf('{"kind":"Event"'))) as AuditEvent;
    const { auditID, stage, verb, objectRef: { resource = '', apiGroup = '', namespace = '' } = {} } = event;
    if (stage === 'ResponseComplete') this.watches.delete(auditID);
    if (stage !== (verb === 'watch' ? 'ResponseStarted' : 'ResponseComplete')) return;
    const audited = {
      component,
      verb,
      resource: apiGroup === '' ? resource : `${resource}.${apiGroup}`,
      namespace,
      query: new URLSearchParams(event.requestURI.split('?')[1]),
      status: event.responseStatus?.code ?? 0,
      at: Date.parse(event.requestReceivedTimestamp) - performance.timeOrigin,
      answeredAt: Date.parse(event.stageTimestamp) - performance.timeOrigin,
    };
    this.requests.push(audited);
    if (verb === 'watch' && audited.status === 200) this.watches.set(auditID, audited);
  }
}
