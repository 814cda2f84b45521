import { gzipSync } from 'node:zlib';
import { tarOf, zipOf } from '../../../io/testing/archives.ts';

const json = (value: unknown) => JSON.stringify(value);
const indented = (value: unknown) => JSON.stringify(value, null, 4);
const csv = (rows: string[][], delimiter = ',') =>
  rows
    .map(
      (row) =>
        `${row.map((cell) => (/["\s,]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell)).join(delimiter)}\r\n`,
    )
    .join('');
const KLOG = 'I0105 12:00:00.000000       1 httplog.go:134] "HTTP" verb="GET" auditID="a"';

/** A row of Azure's table AKSAudit. */
function azureRowOf(line: string): Record<string, string> {
  const event = JSON.parse(line);
  return {
    AuditId: event.auditID,
    Stage: event.stage,
    RequestUri: event.requestURI,
    Verb: event.verb,
    User: json(event.user),
    SourceIps: json(event.sourceIPs),
    UserAgent: event.userAgent,
    ObjectRef: json(event.objectRef),
    ResponseStatus: json(event.responseStatus),
    RequestReceivedTime: event.requestReceivedTimestamp,
    StageReceivedTime: event.stageTimestamp,
  };
}

/** The same lines as people and log stores hand them over. */
export async function formsOf(lines: string[]): Promise<Record<string, string | Uint8Array>> {
  const plain = `${lines.join('\n')}\n`;
  const events = lines.map((line) => JSON.parse(line));
  const each = (wrap: (line: string, index: number) => unknown) => lines.map(wrap).map(json).join('\n');
  const rows = lines.map(azureRowOf);
  const columns = Object.keys(rows[0]);
  const batch = (message: string) => json({ messageType: 'DATA_MESSAGE', logEvents: [{ id: '1', message }] });
  return {
    plain,
    gzip: gzipSync(plain),
    'gzip members joined with cat': Buffer.concat([
      gzipSync(plain.slice(0, 700)),
      gzipSync(plain.slice(700)),
    ]),
    zip: zipOf({ 'logs/audit.log': plain }),
    'tar.gz': gzipSync(await tarOf({ 'audit.log': plain })),
    'CRLF with a byte order mark': `\uFEFF${plain.replaceAll('\n', '\r\n')}`,
    'CR alone': plain.replaceAll('\n', '\r'),
    'UTF-16': Buffer.from(`\uFEFF${plain}`, 'utf16le'),
    'spread out by jq': events.map(indented).join('\n'),
    'strings from jq': each((line) => line),
    'an array on one line': json(events),
    'an array spread out': indented(events),
    'an array with an event on each line': `[\n${lines.join(',\n')}\n]`,
    "a webhook's batch": json({ kind: 'EventList', items: events }),
    'behind a node name': lines.map((line) => `master-0 ${line}`).join('\n'),
    "between the apiserver's own lines": `${KLOG}\n${plain}`,
    CloudWatch: indented({ events: [KLOG, ...lines].map((message) => ({ timestamp: 1, message })) }),
    'CloudWatch, page after page': `${indented({ events: [], nextToken: 'a' })}${indented({ events: lines })}`,
    'CloudWatch, only the messages': indented(lines),
    'CloudWatch as text': lines.join('\t'),
    'CloudWatch as CSV': csv([['timestamp', 'message'], ...lines.map((line) => ['1', line])]),
    'Insights from the command line': indented({
      results: lines.map((value) => [
        { field: '@timestamp', value: '1' },
        { field: '@message', value },
      ]),
      statistics: { recordsMatched: lines.length },
      status: 'Complete',
    }),
    'Insights from the console, newest first': indented(
      events.map((event) => ({ '@message': event })).reverse(),
    ),
    Firehose: [json({ messageType: 'CONTROL_MESSAGE' }), ...lines.map(batch)].join(''),
    'Kinesis in base64': each((line) => ({ Data: gzipSync(batch(line)).toString('base64') })),
    'Azure Monitor': each((log) => ({ category: 'kube-audit', properties: { log } })),
    AzureDiagnostics: indented(lines.map((log_s) => ({ Category: 'kube-audit', log_s }))),
    AKSAudit: indented(rows),
    'AKSAudit as CSV with semicolons': csv([columns, ...rows.map(Object.values)], ';'),
    'AKSAudit from the query API': indented({
      tables: [{ columns: columns.map((name) => ({ name })), rows: rows.map(Object.values) }],
    }),
    Elastic: each((_, index) => ({ _index: 'audit', _source: events[index] })),
    "Elastic's answer to a search": indented({
      hits: {
        total: { value: lines.length },
        hits: events.map((audit) => ({ _source: { kubernetes: { audit } } })),
      },
    }),
    'names in lower case': plain.replace(/"\w+":/g, (name) => name.toLowerCase()),
    'names in snake case': plain.replace(/"\w+":/g, (name) => name.replace(/[A-Z]+/g, '_$&').toLowerCase()),
    logcli: each((line) => ({ labels: { job: 'audit' }, line })),
    "logcli's text": lines.map((line) => `2026-01-05T12:00:00Z {job="audit"} ${line}`).join('\n'),
    "Loki's answer, with fields as labels": indented({
      data: {
        result: events.map(({ auditID, stage, verb, requestURI }, index) => ({
          stream: { auditID, stage, verb, requestURI },
          values: [['1', lines[index]]],
        })),
      },
    }),
  };
}

export function gkeEntryOf(line: string) {
  const { auditID, stage, verb, user, sourceIPs, userAgent, objectRef, responseStatus, stageTimestamp } =
    JSON.parse(line);
  const { apiGroup = 'core', namespace, resource, name } = objectRef;
  const isOpen = verb === 'watch' && responseStatus.code === 200;
  return {
    insertId: auditID,
    operation: {
      id: auditID,
      first: !isOpen || stage === 'ResponseStarted',
      last: stage === 'ResponseComplete',
    },
    protoPayload: {
      serviceName: 'k8s.io',
      methodName: `io.k8s.${apiGroup}.v1.${resource}.${verb}`,
      resourceName: [apiGroup, 'v1', namespace && `namespaces/${namespace}`, resource, name]
        .filter(Boolean)
        .join('/'),
      authenticationInfo: { principalEmail: user.username },
      requestMetadata: { callerIp: sourceIPs[0], callerSuppliedUserAgent: userAgent },
      status: { code: { 403: 7, 429: 8 }[responseStatus.code as number] },
    },
    timestamp: stageTimestamp,
  };
}
