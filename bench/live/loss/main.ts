/** `npm run measure:loss -- paces|floods`: records what real packet loss does, in `recordings/costs/`. */
import { appendFileSync, writeFileSync } from 'node:fs';
import { Argument, Command } from 'commander';
import { recording, toLine } from '../costs/rows.ts';
import { measureFloods } from './flood.ts';
import { raiseLoopback } from './network.ts';
import { measurePace } from './pace.ts';

const PACES_AT = [1, 2, 3, 5, 7, 10, 15, 20, 30, 50];
/** Under heavy loss much turns on chance. */
const FLOODS_AT = [5, 7, 10, 20, ...Array<number>(12).fill(30)];

const [part] = new Command('npm run measure:loss --')
  .description('Record what real packet loss does. Needs Linux, ip and nft.')
  .addArgument(new Argument('<part>', 'what to record').choices(['paces', 'floods']))
  .parse().args;

raiseLoopback();
const file = recording(`loss-${part}.jsonl`);
writeFileSync(file, '');
function record(row: object): void {
  appendFileSync(file, toLine(row));
  process.stdout.write(toLine(row));
}
if (part === 'floods') await measureFloods(FLOODS_AT, record);
else for (const percent of PACES_AT) record(await measurePace(percent));
