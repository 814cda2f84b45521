import { existsSync } from 'node:fs';
import path from 'node:path';
import { type Browser, chromium } from 'playwright-core';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome'];

export function launchChromium(): Promise<Browser> {
  const folders = (process.env.PATH ?? '').split(path.delimiter);
  const executablePath = NAMES.flatMap((name) => folders.map((folder) => path.resolve(folder, name))).find(
    existsSync,
  );
  if (!executablePath) throw new Error('chromium is not on PATH. On Debian: apt-get install chromium');
  return chromium.launch({
    executablePath,
    args: ['--disable-gpu', '--disable-quic', '--disable-background-networking'],
  });
}
