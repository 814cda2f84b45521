import type { Story, StoryStep } from '../story/types.ts';
import { escapeTerminal } from './escape.ts';
import { moment } from './wording.ts';

const MARKS: Record<StoryStep['role'], string> = { command: '>', consequence: ' ', violation: '!' };

/** Each step with what stands before it in a fixed-width font: its time, and a mark for its role. */
export function ledSteps({ steps }: Story): { lead: string; step: StoryStep }[] {
  const width = steps.reduce((widest, { at }) => Math.max(widest, moment(at).length), 0);
  return steps.map((step) => ({ lead: `${moment(step.at).padStart(width)} ${MARKS[step.role]} `, step }));
}

export function plainStory(story: Story): string[] {
  return ledSteps(story).flatMap(({ lead, step }) => wrap(step.text, lead));
}

export const WIDTH = 100;

/** Breaks between words, and indents the later lines as far as the `lead` of the first. */
export function wrap(text: string, lead = ''): string[] {
  const lines: string[] = [];
  for (const word of escapeTerminal(text).split(' ').filter(Boolean)) {
    const last = lines.length - 1;
    if (last >= 0 && lines[last].length + 1 + word.length <= WIDTH) lines[last] += ` ${word}`;
    else lines.push((last < 0 ? lead : ' '.repeat(lead.length)) + word);
  }
  return lines;
}
