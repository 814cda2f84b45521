/** Starts a process that has a child of its own, prints where, and then waits or throws. */
import { waitUntil } from '../waiting.ts';
import { Workspace } from '../workspace.ts';

const workspace = new Workspace();
const child = workspace.spawn('parent', '/bin/sh', ['-c', 'sleep 100 & echo $$ $!; wait']);
await waitUntil(() => child.lastOutput() !== '', 60_000);
console.log(JSON.stringify({ folder: workspace.folder, pids: child.lastOutput().split(' ') }));
if (process.argv[2] === 'an error') throw new Error('unexpected');
