/** Builds a copy of the search whose model has one bug. The model's source has no switch for it. */
import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { packageFile } from '../harness/io/package-root.ts';
import type { search } from '../harness/search/search.ts';
import type { simulate } from '../harness/search/simulate.ts';
import type { Bug } from './bug.ts';

export function sourceWith(bug: Bug): string {
  const parts = readFileSync(packageFile('model', bug.file), 'utf8').split(bug.replace);
  if (parts.length !== 2) {
    throw new Error(
      `model/${bug.file} holds the text that ${bug.name} replaces ${parts.length - 1} times, not once`,
    );
  }
  return parts.join(bug.with);
}

interface Planted {
  readonly search: typeof search;
  readonly simulate: typeof simulate;
}

export async function plant(bug: Bug): Promise<Planted> {
  const edited = packageFile('model', bug.file);
  const contents = sourceWith(bug);
  const outfile = packageFile('dist', 'planted', `${bug.name}.mjs`);
  await build({
    stdin: {
      contents: "export { search } from './search.ts'; export { simulate } from './simulate.ts';",
      resolveDir: packageFile('harness/search'),
    },
    outfile,
    bundle: true,
    format: 'esm',
    platform: 'node',
    packages: 'external',
    logLevel: 'error',
    plugins: [
      {
        name: 'plant',
        setup: (builder) =>
          builder.onLoad({ filter: /\.ts$/ }, ({ path }) =>
            path === edited ? { contents, loader: 'ts' } : null,
          ),
      },
    ],
  });
  return (await import(pathToFileURL(outfile).href)) as Planted;
}
