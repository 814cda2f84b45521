import { readFileSync } from 'node:fs';
import semver from 'semver';
import { expect, test } from 'vitest';
import { packageFile } from '../io/package-root.ts';

const read = (name: string) => JSON.parse(readFileSync(packageFile(name), 'utf8'));

test('every release of Node that we accept is accepted by each package that we install', () => {
  const ours = read('package.json').engines.node;
  const installed = Object.entries(read('package-lock.json').packages).filter(
    ([, { dev, engines }]) => !dev && engines?.node,
  );
  expect(installed.length).toBeGreaterThan(1);
  const stricter = installed.filter(([, { engines }]) => !semver.subset(ours, engines.node));
  expect(stricter.map(([name, { engines }]) => `${name} ${engines.node}`)).toEqual([]);
});
