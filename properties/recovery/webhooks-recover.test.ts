import { expect, test } from 'vitest';
import { fault, outageOf, range, seen, verdict, type History } from '../testing/history.ts';
import { webhooksRecover } from './webhooks-recover.ts';

const service = 'policy/policy';
const WHO = { webhook: 'policy.example.com', service, servedBy: 'policy', server: 0, request: null };

const call = (at: number, fields: object = {}) =>
  seen('webhook-call', at, { ...WHO, outcome: 'refused', takes: 0, failsOpen: false, ...fields });
const refusals = (length: number, fields: object = {}) => range(length + 1).map((at) => call(at + 1, fields));
const stopped = (at: number) =>
  seen('process', at, { client: 'policy', replica: 0, process: 0, state: 'stopped', exitCode: 0 });
const outage = (name: string) =>
  fault(0, 20, { type: 'webhook-outage', service: name, mode: 'refuses', seconds: 20 });

test.each<[string, History, string]>([
  ['refusals up to the budget', [stopped(0), refusals(30)], 'held'],
  ['refusals past it', [stopped(0), refusals(31)], 'violated'],
  ['timeouts past it', refusals(31, { outcome: 'timed-out' }), 'violated'],
  [
    'an answer between them',
    [stopped(0), refusals(40), call(20.5, { outcome: 'answered', server: 1 })],
    'held',
  ],
  ['two restarts with no call between', [stopped(0), call(1), stopped(50), call(51)], 'held'],
  [
    'a server that was down between them',
    [stopped(0), call(1), seen('server', 2, { server: 0, state: 'down', reason: 'restarted' }), call(51)],
    'held',
  ],
  ['its own outage', [outage(service), refusals(40)], 'held'],
  ["another webhook's outage", [outage('other/other'), refusals(40)], 'violated'],
  ['an outage of etcd', [stopped(0), fault(0, 20, outageOf('core')), refusals(40)], 'held'],
  [
    'its client being cut off',
    [stopped(0), fault(0, 20, { type: 'partition', client: 'policy', seconds: 20 }), refusals(40)],
    'held',
  ],
  ['one that fails open', [stopped(0), refusals(40, { failsOpen: true })], 'not-exercised'],
  ['one that nothing disturbed', refusals(40, { outcome: 'answered' }), 'not-exercised'],
])('%s', (_, history, expected) => {
  expect(verdict(webhooksRecover, history)).toBe(expected);
});
