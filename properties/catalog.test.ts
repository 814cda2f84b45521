import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { DEFAULT_BUDGETS } from './budgets.ts';
import { PROPERTIES } from './catalog.ts';

const page = readFileSync(new URL('../docs/properties.md', import.meta.url), 'utf8');

test('the catalog has the properties of docs/properties.md, with their severities and in their order', () => {
  const documented = [...page.matchAll(/^### (\S+) \((\w+)\)$/gm)].map((match) => match.slice(1));
  expect(PROPERTIES.map(({ name, severity }) => [name, severity])).toEqual(documented);
});

const NEEDS = {
  'bounded-etcd-load': ['cache', 'scan'],
  'no-seat-starvation': ['seat-wait'],
  'servers-stay-up': ['server'],
  'ready-means-warm': ['cache', 'resource', 'server'],
  'reads-hit-the-cache': ['cache', 'resource', 'scan'],
  'webhooks-recover': ['fault', 'process', 'webhook-call'],
  'no-retry-storm': ['response'],
  'retry-after-honored': ['request', 'response'],
  'terminal-errors-stop': ['response'],
  'eventual-convergence': ['final-state'],
  'clients-stay-up': ['fault', 'process', 'response'],
  'backoff-on-failure': ['request', 'response'],
  'retries-desynchronized': ['request', 'response'],
  'watches-resume': ['request', 'response', 'watch-end'],
  'watch-gapless': ['commit', 'watch-event'],
  'consistent-reads': ['request', 'response'],
  'no-time-travel': ['response'],
  'fair-queue-isolation': ['seat-wait'],
  'clients-are-served': ['caught-up', 'fault', 'response'],
  'heartbeats-survive': ['fault', 'response'],
  'leaders-keep-leases': ['fault', 'leadership', 'response'],
  'admin-gets-through': ['seat-wait'],
  'etcd-within-quota': ['store-size'],
  'etcd-leader-stable': ['election', 'fault'],
  'events-isolated': ['fault', 'resource', 'response'],
  'aggregated-isolated': ['fault', 'resource', 'response'],
};

test('what each property needs, and so which sources can judge it, does not change unnoticed', () => {
  expect(Object.fromEntries(PROPERTIES.map(({ name, needs }) => [name, needs.toSorted()]))).toEqual(NEEDS);
});

test.each(PROPERTIES)('$name listens to all that it needs', ({ needs, monitor }) => {
  expect(Object.keys(monitor(DEFAULT_BUDGETS).on)).toEqual(expect.arrayContaining([...needs]));
});

test.each(PROPERTIES)('$name has a statement of one sentence, and distinct situations', (property) => {
  expect(property.statement).toMatch(/^[A-Z][^.]+\.$/);
  const situations = property.situations ?? [];
  expect(situations).not.toEqual([]);
  expect(situations).not.toContain('');
  expect(new Set(situations).size).toBe(situations.length);
});
