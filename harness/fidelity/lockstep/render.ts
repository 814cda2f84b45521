import { renderVerification } from '../conformance/render.ts';
import { escapeTerminal } from '../../../text/escape.ts';
import { count } from '../../../text/words.ts';
import { isReferenceVersion } from '../../lab/servers/programs.ts';
import type { LiveVerification } from './session.ts';

export function renderLiveVerification(verification: LiveVerification): string {
  const { kubernetes, seed, unconfirmed, saved, notes } = verification;
  const lines = [
    kubernetes !== null &&
      `The server was ${isReferenceVersion(kubernetes) ? '' : 'kube-apiserver '}${kubernetes}.`,
    seed !== undefined && `The steps were generated from --seed ${seed}.`,
    unconfirmed > 0 && `Put down to timing: ${count(unconfirmed, 'difference')} that did not show again.`,
    ...notes,
    ...saved.map((file) => `Saved ${file}`),
  ].filter((line) => line !== false);
  return [renderVerification(verification), ...lines.map(escapeTerminal)].join('\n');
}
