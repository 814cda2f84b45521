/** The shell of a page: one file, with its script and styles inside and a policy that allows nothing else. */
import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import type { Assets } from './bundle.ts';
import { type Content, Markup, markup } from './markup.ts';

export const BUILT_ASSETS = new URL('assets.json', import.meta.url);

let assets: Promise<Assets> | undefined;

async function loadAssets(): Promise<Assets> {
  if (existsSync(BUILT_ASSETS)) return JSON.parse(readFileSync(BUILT_ASSETS, 'utf8')) as Assets;
  const { bundleAssets } = await import('./bundle.ts');
  return bundleAssets();
}

export interface Page {
  title: string;
  /** A few words beside the project's name, at the top. */
  kind: string;
  links: readonly { id: string; text: string }[];
  body: Content;
}

export async function renderPage({ title, kind, links, body }: Page): Promise<string> {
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
        <nav aria-label="Sections">${links.map(({ id, text }) => markup`<a href="#${id}">${text}</a>`)}</nav>
        <button type="button" id="theme" class="scripted">Switch theme</button>
      </header>
      <main>${body}</main>
      <p id="announcer" aria-live="polite"></p>
      <script>${new Markup(script)}</script>
    </body>
    </html>
  `.html;
}
