/** What the real scheduler and controller manager ask for, read from the apiserver's audit log as it grows. */
import { closeSync, openSync, readSync } from 'node:fs';
import { StringDecoder } from 'node:string_decoder';
import { MIB } from '../../../model/kernel/units.ts';
import { parseRelease } from '../../../model/versions.ts';
import type { Component, LabOptions } from '../servers/lab.ts';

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
  private readonly decoder = new StringDecoder();
  private readonly buffer = Buffer.alloc(MIB);
  private position = 0;
  private partial = '';

  constructor(private readonly file: string) {}

  read(): void {
    const file = openSync(this.file, 'r');
    for (let size; (size = readSync(file, this.buffer, 0, MIB, this.position)) > 0; this.position += size) {
      const lines = (this.partial + this.decoder.write(this.buffer.subarray(0, size))).split('\n');
      this.partial = lines.pop() ?? '';
      for (const line of lines) this.take(line);
    }
    closeSync(file);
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
