/** The last step of `npm run build`. */
import { writeFileSync } from 'node:fs';
import { bundleAssets } from './bundle.ts';
import { BUILT_ASSETS } from './page.ts';

writeFileSync(BUILT_ASSETS, JSON.stringify(await bundleAssets()));
