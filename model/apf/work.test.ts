import { expect, test } from 'vitest';
import { behaviorOf, gatesOf, parseRelease } from '../versions.ts';
import type { ResourceAttributes } from './matching.ts';
import { parseRequest } from './request-url.ts';
import { poolConfig } from './testing/fixtures.ts';
import { estimateWork, isInterested, ONE_SEAT, type WorkRequest } from './work.ts';

const level = poolConfig({ shares: 1000 }).levels.at(-1)!;

function estimate(version: string, method: string, url: string, known: Partial<WorkRequest> = {}) {
  const release = parseRelease(version)!;
  const request = {
    ...parseRequest(method, url).options,
    objects: 350,
    objectBytes: 10_000,
    watchers: 0,
    ...known,
  };
  return estimateWork(behaviorOf(release, gatesOf(release), true), level, request);
}

const EXACT = 'resourceVersion=5&resourceVersionMatch=Exact';

test.each([
  ['1.30.3', '', 1],
  ['1.30.10', '', 7],
  ['1.30', 'limit=60&resourceVersion=0', 4],
  ['1.30', 'limit=60&resourceVersion=5&resourceVersionMatch=NotOlderThan', 2],
  ['1.31', 'limit=60&resourceVersion=5&resourceVersionMatch=NotOlderThan', 4],
  ['1.31', 'limit=60&resourceVersion=5', 2],
  ['1.31', 'limit=60', 4],
  ['1.31', 'limit=60&continue=x&labelSelector=a', 5],
  ['1.33', 'fieldSelector=metadata.name=p', 1],
  ['1.33', 'watch=1&limit=x', 1],
  ['1.34', 'watch=1&limit=x', 100],
  ['1.34', '', 10],
  ['1.34', EXACT, 35],
  ['1.34', `${EXACT}&limit=10&labelSelector=a`, 18],
  ['1.34', `${EXACT}&fieldSelector=metadata.name=p`, 1],
  ['1.34', 'watch=1', 1],
  ['1.35', 'watch=1', 10],
  ['1.35', 'watch=1&resourceVersion=0', 10],
  ['1.35', 'watch=1&resourceVersion=5', 1],
])('on %s, pods?%s takes %i seats', (version, query, seats) => {
  expect(estimate(version, 'GET', `/api/v1/pods?${query}`).initialSeats).toBe(seats);
});

test.each([
  ['1.34', EXACT, { objects: 2, objectBytes: 0 }, 30],
  ['1.34', '', { objects: 0 }, 1],
])('on %s, pods?%s with %j takes %i seats', (version, query, known, seats) => {
  expect(estimate(version, 'GET', `/api/v1/pods?${query}`, known).initialSeats).toBe(seats);
});

test('a small namespace does not make a list cheap', () => {
  expect(estimate('1.33', 'GET', '/api/v1/namespaces/empty/pods').initialSeats).toBe(4);
});

test('watchers cost a write nothing before 1.30.4, nor ever a token request', () => {
  const known = { watchers: 30 };
  expect(estimate('1.30.4', 'PUT', '/api/v1/nodes/n', known).finalSeats).toBe(3);
  expect(estimate('1.30.3', 'PUT', '/api/v1/nodes/n', known)).toEqual(ONE_SEAT);
  expect(estimate('1.34', 'POST', '/api/v1/namespaces/a/serviceaccounts/b/token', known)).toEqual(ONE_SEAT);
});

test.each([
  ['/api/v1/pods?fieldSelector=spec.nodeName=n', '/api/v1/namespaces/a/pods/p', false],
  ['/api/v1/pods?fieldSelector=spec.nodeName=', '/api/v1/namespaces/a/pods/p', true],
  ['/api/v1/pods?fieldSelector=metadata.name=p', '/api/v1/namespaces/a/pods/p', false],
  ['/api/v1/nodes?fieldSelector=metadata.name=n', '/api/v1/nodes/n/status', true],
  ['/apis/metrics.k8s.io/v1/nodes?', '/api/v1/nodes/n', false],
])('a watch of %s counts for a write to %s: %s', (watchUrl, writeUrl, counts) => {
  const watch = parseRequest('GET', `${watchUrl}&watch=1`);
  const write = parseRequest('PUT', writeUrl).attributes as ResourceAttributes;
  expect(isInterested(watch.attributes as ResourceAttributes, watch.pinnedNode, write)).toBe(counts);
});
