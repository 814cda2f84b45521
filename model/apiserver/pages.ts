import type { ContinueToken, ReplyFields } from '../protocol.ts';

/** The answer that holds a list's objects from `position` on: `limit` of them, or with 0 the rest. */
export function pageReply(
  source: ReplyFields['source'],
  position: ContinueToken,
  limit: number,
): ReplyFields {
  const { revision, view, keys, offset } = position;
  const left = view.count - offset;
  const items = limit > 0 ? Math.min(limit, left) : left;
  const next = items < left ? { revision, view, keys, offset: offset + items } : null;
  return { status: 200, source, revision, items, view, next };
}
