/** A step of `npm run build`. V8 runs the simulator faster from one module than from hundreds. */
import { build } from 'esbuild';
import { packageFile } from '../harness/io/package-root.ts';

// It lies as deep as `package-root.js`, so that the package's files are still found.
await build({
  entryPoints: [packageFile('harness', 'search', 'worker.ts')],
  outfile: packageFile('dist', 'harness', 'search', 'worker.js'),
  bundle: true,
  platform: 'node',
  format: 'esm',
  packages: 'external',
});
