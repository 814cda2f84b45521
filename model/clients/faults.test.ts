import { expect, test } from 'vitest';
import type { Reply, WatchEnd } from '../protocol.ts';
import { among, faultOfEnd, faultOfReply } from './faults.ts';
import type { Fault } from './profile.ts';

test.each([
  [429, 'flow-control', 429],
  [504, 'deadline', 504],
  [504, 'version-too-large', 'version-too-large'],
  [0, 'refused', 'refused'],
  [0, 'client-timeout', 'timeout'],
  [0, 'reset', 'reset'],
  [0, 'hung-up', 'reset'],
])('the answer %i with the cause %s is the fault %s', (status, cause, fault) => {
  expect(faultOfReply({ status, cause } as Reply)).toBe(fault);
});

test.each([
  ['error', 410, 'expired', 410],
  ['error', 504, 'version-too-large', 'version-too-large'],
  ['closed', 0, '', 'closed'],
  ['reset', 0, '', 'reset'],
  ['stream-reset', 0, '', 'stream-reset'],
  ['hung-up', 0, '', 'reset'],
])('a watch that ends as %s %i %s is the fault %s', (how, status, cause, fault) => {
  expect(faultOfEnd({ how, status, cause } as WatchEnd)).toBe(fault);
});

test.each<[Fault, Fault[]]>([
  [499, [499, '4xx']],
  [500, [500, '5xx']],
  [504, [504, '5xx']],
  ['version-too-large', [504, '5xx', 'version-too-large']],
  ['reset', ['reset']],
])('the fault %s is matched by %j', (fault, matching) => {
  const names: Fault[] = [499, 500, 504, '4xx', '5xx', 'version-too-large', 'reset'];
  expect(names.filter((name) => among([name], fault))).toEqual(matching);
});
