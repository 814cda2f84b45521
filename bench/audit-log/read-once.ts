/** Reads one log in one way. It runs as its own process, and prints its figures. */
import { createReadStream } from 'node:fs';
import { audit } from '../../harness/inspect/audit/audit.ts';
import { importCluster } from '../../harness/ingest/import/import.ts';
import { PROPERTIES } from '../../properties/catalog.ts';
import { timed } from '../figures.ts';

export interface ReadFigures {
  readonly cpu: number;
  readonly residentMB: number;
}

/** The least that any reader has to do. */
async function parseOnly(file: string): Promise<void> {
  let rest = '';
  for await (const chunk of createReadStream(file, 'utf8')) {
    const lines = (rest + String(chunk)).split('\n');
    rest = lines.pop() ?? '';
    for (const line of lines) JSON.parse(line);
  }
}

const [way, file, option, other] = process.argv.slice(2);
const { cpu } = await timed<unknown>(() =>
  way === 'import'
    ? importCluster([file])
    : way === 'audit'
      ? audit([file], { properties: PROPERTIES, ...(option && { [option]: [other] }) })
      : parseOnly(file),
);
const figures: ReadFigures = { cpu, residentMB: (process.resourceUsage().maxRSS * 1024) / 1e6 };
console.log(JSON.stringify(figures));
