import { appendFileSync, mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { show, showMedian } from '../figures.ts';
import { inOwnProcess, inRounds } from '../rounds.ts';
import { INPUTS, pod } from './inputs.ts';
import type { ReadFigures, Reading } from './read-once.ts';

const PODS = 150_000;

const read = (reading: Reading): ReadFigures => inOwnProcess('./readers/read-once.js', reading);

function inFolder(work: (file: (name: string) => string) => void): void {
  const folder = mkdtempSync(path.join(tmpdir(), 'stampede-bench-'));
  try {
    work((name) => path.join(folder, name));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Each reader on a file of its usual size, and on one ten times that. */
export function readers(): void {
  inFolder((file) => {
    const [small, large] = [file('usual'), file('large')];
    for (const [label, { reader, usual, make }] of Object.entries(INPUTS)) {
      writeFileSync(small, make(usual));
      writeFileSync(large, make(10 * usual));
      const cpuFor = (file: string): number => read({ reader, file, warmUp: small }).cpu;
      const ratios = inRounds(() => cpuFor(large) / cpuFor(small));
      showMedian(`${10 * usual} ${label}, against ${usual}`, ratios, 'times', { most: 12 });
    }
  });
}

/** `import` of what `kubectl get pods -A -o json` prints for the largest cluster that Kubernetes supports. */
export function pods(): void {
  inFolder((named) => {
    const file = named('pods.json');
    const item = (value: object): string => JSON.stringify(value, null, 4).replace(/^/gm, '        ');
    writeFileSync(file, '{\n    "apiVersion": "v1",\n    "items": [\n');
    for (let index = 1; index < PODS; index++) appendFileSync(file, `${item(pod(index))},\n`);
    appendFileSync(file, `${item(pod(PODS))}\n    ],\n    "kind": "List"\n}\n`);

    const { cpu, residentMiB } = read({ reader: 'import', file });
    show(`${PODS} pods as one JSON List`, statSync(file).size / 1e6, 'MB');
    show('import', cpu, 's of CPU');
    show('import, peak resident memory', residentMiB, 'MiB', { most: 512 });
  });
}
