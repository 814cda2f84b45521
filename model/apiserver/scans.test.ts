import { expect, test } from 'vitest';
import { labOf } from './testing/lab.ts';

/** A batch of 10,000 of these is over 2 GiB, and one of 8,000 is not. */
const large = (objects: number, version = '1.34', etcdVersion = '3.6.5', gates = '') =>
  labOf({
    version,
    gates,
    apiServers: { memory: '256Gi' },
    etcd: { version: etcdVersion, memory: '64Gi', flags: { 'quota-backend-bytes': -1 } },
    resources: { pods: { objects, objectSize: '256Ki' }, secrets: { objects, objectSize: '256Ki' } },
  });

test.each([
  [8_000, '1.34', '3.6.5', '', 'warm'],
  [12_000, '1.34', '3.7.0', '', 'fill-failed'],
  [12_000, '1.37', '3.6.5', '', 'fill-failed'],
  [12_000, '1.37', '3.7.0', '', 'warm'],
  [12_000, '1.37', '3.7.0', 'EtcdRangeStream=false', 'fill-failed'],
])(
  'a fill of %i objects of 256 KiB on %s with etcd %s %s ends as %s',
  (objects, version, etcd, gates, state) => {
    const lab = large(objects, version, etcd, gates);
    lab.chill('pods');
    lab.until(90);
    const [, ...ends] = lab.all('cache');
    expect(new Set(ends.map((end) => end.state))).toEqual(new Set([state]));
    if (state === 'warm') return;
    expect(ends[1].cause).toBe('reply-too-large');
    expect(lab.all('scan')[0].objects).toBe(10_000);
  },
);

test.each([
  ['3.6.5', '', 0, 500],
  ['3.6.5', '', 500, 200],
  ['3.7.0', '', 0, 200],
  ['3.7.0', '', 9_000, 200],
  ['3.7.0', 'a=b', 0, 200],
  ['3.7.0', 'a=b', 9_000, 500],
])(
  'from etcd %s, a list of over 2 GiB with selector "%s" and limit %i gets %i',
  (etcd, labelSelector, limit, status) => {
    const answer = large(9_000, '1.37', etcd).ask({ resource: 'secrets', labelSelector }, 'list', { limit });
    expect(answer).toMatchObject({ status, cause: status === 500 ? 'reply-too-large' : '' });
  },
);

test('a watch that etcd serves fails in its stream when its initial events are too large', () => {
  const lab = large(9_000);
  const watch = lab.watch('secrets', { resourceVersion: 0 });
  expect(lab.seen('watch-end', watch)).toMatchObject([
    { how: 'error', status: 500, cause: 'reply-too-large' },
  ]);
});
