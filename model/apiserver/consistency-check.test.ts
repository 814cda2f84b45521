import { expect, test } from 'vitest';
import { inSeconds, observe, wait } from '../testing/clusters.ts';
import { labOf, WIDGETS, type Lab } from './testing/lab.ts';

const scansOf = (lab: Lab, name: string) => lab.all('scan').filter(({ resource }) => resource === name);

test('from 1.34 each cached collection is read from etcd every 5 to 7.5 minutes', () => {
  const lab = labOf();
  lab.until(1800);
  for (const name of ['pods', WIDGETS]) {
    const times = [0, ...scansOf(lab, name).map(inSeconds)];
    const pauses = times.slice(1).map((time, place) => time - times[place]);
    expect(pauses.filter((pause) => pause >= 300 && pause <= 451).length).toBe(Math.max(3, pauses.length));
    expect(scansOf(lab, name)[0]).toMatchObject({ objects: 100, request: null });
  }
  expect(scansOf(lab, 'secrets')).toEqual([]);
});

test.each([{ version: '1.33' }, { gates: 'DetectCacheInconsistency=false' }])('not with %j', (options) => {
  const lab = labOf(options);
  lab.until(460);
  expect(lab.all('scan')).toEqual([]);
});

test('a cold cache is not checked', () => {
  const lab = labOf();
  lab.chill('pods', 500);
  lab.until(460);
  expect(scansOf(lab, 'pods').map(inSeconds)).toEqual([1]);
});

test('servers that have run for a while do not wait five minutes', () => {
  const scans = observe({ nodes: 1 }, [wait(60)]).seen('scan');
  expect(scans.length).toBeGreaterThan(0);
});
