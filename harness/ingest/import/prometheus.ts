/** The text that a `/metrics` endpoint serves. */

export interface MetricSample {
  readonly name: string;
  readonly labels: ReadonlyMap<string, string>;
  readonly value: number;
  /** Milliseconds since 1970, when the line has them. */
  readonly timestamp?: number;
}

const SAMPLE = /^([a-zA-Z_:][\w:]*)(?:\s*\{(.*)\}\s*|\s+)([^\s}]+)(?:\s+(-?[\d.]+))?$/;
/** Sticky, so that no label is looked for inside another's value. */
const LABEL = /[\s,]*(\w+)\s*=\s*"([^"\\]*(?:\\.[^"\\]*)*)"/gy;

export function looksLikeMetrics(head: string): boolean {
  return /^# (HELP|TYPE) [a-z]\w*_\w+ |^(apiserver|etcd|kubernetes)_\w+(\{\w+="|[ \t]+[-\d])/m.test(head);
}

/** Undefined for a comment, a line that is no sample, or a metric that is not wanted. */
export function metricSampleOf(line: string, wanted: ReadonlySet<string>): MetricSample | undefined {
  if (!wanted.has(/[\w:]*(?=[\s{]|$)/y.exec(line.trimStart())?.[0] ?? '')) return undefined;
  const [, name, labels = '', value, timestamp] = SAMPLE.exec(line.trim()) ?? [];
  if (!Number.isFinite(Number(value))) return undefined;
  return {
    name,
    labels: new Map([...labels.matchAll(LABEL)].map(([, key, text]) => [key, text.replace(/\\(.)/g, '$1')])),
    value: Number(value),
    timestamp: timestamp === undefined ? undefined : Number(timestamp),
  };
}

/** `pods`, or `plural.group`. From 1.34 the group has a label of its own. */
export function resourceOf({ labels }: Pick<MetricSample, 'labels'>): string {
  return [labels.get('resource'), labels.get('group')].filter(Boolean).join('.');
}
