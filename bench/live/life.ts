/** `npm run record:life -- RELEASE < INPUTS`: prints a row of `server-life` for each line, an input or an earlier row. */
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { lineOf } from '../../harness/fidelity/conformance/row.ts';
import { recordLife } from '../../harness/fidelity/lockstep/real-life.ts';
import { serversOf } from './machine.ts';

/** The servers mostly wait, so they run side by side. Only their starts need the processors. */
const STAGGER_MS = 12_000;

const assets = serversOf(process.argv[2] ?? '1.34');
const lines = (await text(process.stdin)).split('\n').filter((line) => line.trim() !== '');
await Promise.all(
  lines.map(async (line, place) => {
    const given = JSON.parse(line) as { input?: object };
    await sleep(place * STAGGER_MS);
    process.stdout.write(lineOf(await recordLife(given.input ?? given, assets)));
  }),
);
