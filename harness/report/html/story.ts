import type { Story, StoryStep } from '../../result/story/types.ts';
import { count } from '../../../text/words.ts';
import { moment } from '../wording.ts';
import { folded, list, type Markup, markup } from './markup.ts';

/** A time that moves the charts' cursor. */
export function timeButton(at: number): Markup {
  return markup`<button type="button" class="at" data-at="${at}">${moment(at)}</button>`;
}

function step({ at, role, text, changes = [] }: StoryStep): Markup {
  const changed =
    changes.length > 0 && folded(`${count(changes.length, 'change')} of state`, list(changes, 'changes'));
  return markup`<li class="${role}">${timeButton(at)}<div><p>${text}</p>${changed}</div></li>`;
}

export function storyList(caption: string, { steps }: Story): Markup {
  return markup`<div class="story"><p class="cast">${caption}</p><ol>${steps.map(step)}</ol></div>`;
}
