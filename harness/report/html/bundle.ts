/** Bundles the page's script and styles. Only a checkout runs this: the package ships what it made. */
import { build } from 'esbuild';
import { packageFile } from '../../io/package-root.ts';

export interface Assets {
  script: string;
  style: string;
}

const UPLOT_NOTICE = '/*! Includes uPlot, Copyright (c) Leon Sorokin, under the MIT License. */';

export async function bundleAssets(): Promise<Assets> {
  const bundled = async (entry: string): Promise<string> => {
    const entryPoints = [packageFile('harness', 'report', 'browser', entry)];
    const { outputFiles } = await build({
      entryPoints,
      bundle: true,
      minify: true,
      target: 'es2022',
      write: false,
    });
    return `${UPLOT_NOTICE}\n${outputFiles[0].text}`;
  };
  return { script: await bundled('main.ts'), style: await bundled('page.css') };
}
