import type { Story, StoryStep } from '../result/story/types.ts';
import { wrap } from '../../text/wrap.ts';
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
