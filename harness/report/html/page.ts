/** The shell of a page: one file, with its script and styles inside and a policy that allows nothing else. */
import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { blocksOf, type Content } from '../../../text/document.ts';
import { toHtml } from '../../../text/html.ts';
import { Markup, markup, type Piece } from '../../../text/markup.ts';
import type { Assets } from './bundle.ts';

export const BUILT_ASSETS = new URL('assets.json', import.meta.url);

let assets: Promise<Assets> | undefined;

async function loadAssets(): Promise<Assets> {
  if (existsSync(BUILT_ASSETS)) return JSON.parse(readFileSync(BUILT_ASSETS, 'utf8')) as Assets;
  const { bundleAssets } = await import('./bundle.ts');
  return bundleAssets();
}

function linksTo(content: Content): Piece {
  return blocksOf(content, 'html').map((block) => {
    if (block.kind === 'group') return linksTo(block.content);
    return block.kind === 'section' && block.id && markup`<a href="#${block.id}">${block.title}</a>`;
  });
}

/** `kind` is a word beside the project's name, at the top. */
export async function renderPage(title: string, kind: string, content: Content): Promise<string> {
  const { script, style } = await (assets ??= loadAssets());
  const hash = (text: string): string => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;
  const policy = `default-src 'none'; script-src ${hash(script)}; style-src ${hash(style)}; img-src data:; base-uri 'none'; form-action 'none'`;
  return markup`<!doctype html>
    <!-- stampede/v1 -->
    <html lang="en">
    <head>
      <meta charset="utf-8">
      <meta http-equiv="Content-Security-Policy" content="${policy}">
      <meta name="viewport" content="width=device-width, initial-scale=1">
      <link rel="icon" href="data:,">
      <title>${title}</title>
      <style>${new Markup(style)}</style>
    </head>
    <body>
      <header class="masthead">
        <p><b>stampede</b> ${kind}</p>
        <nav aria-label="Sections">${linksTo(content)}</nav>
        <button type="button" id="theme" class="scripted">Switch theme</button>
      </header>
      <main>${toHtml(content)}</main>
      <p id="announcer" aria-live="polite"></p>
      <script>${new Markup(script)}</script>
    </body>
    </html>
  `.html;
}
