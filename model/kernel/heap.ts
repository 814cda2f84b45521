import { present } from './invariant.ts';

/** An entry of a binary min-heap. `order` breaks ties, so equal keys leave as they came. */
export interface HeapEntry {
  readonly at: number;
  readonly order: number;
}

function precedes(first: HeapEntry, second: HeapEntry): boolean {
  return first.at < second.at || (first.at === second.at && first.order < second.order);
}

export function pushHeap<Entry extends HeapEntry>(heap: Entry[], entry: Entry): void {
  let hole = heap.length;
  while (hole > 0) {
    const parent = (hole - 1) >> 1;
    if (!precedes(entry, heap[parent])) break;
    heap[hole] = heap[parent];
    hole = parent;
  }
  heap[hole] = entry;
}

/** Removes and returns the least entry of a heap that is not empty. */
export function popHeap<Entry extends HeapEntry>(heap: Entry[]): Entry {
  const least = heap[0];
  const last = present(heap.pop(), 'a heap that is popped is not empty');
  const size = heap.length;
  if (size === 0) return least;
  let hole = 0;
  for (let child = 1; child < size; child = 2 * hole + 1) {
    if (child + 1 < size && precedes(heap[child + 1], heap[child])) child++;
    if (!precedes(heap[child], last)) break;
    heap[hole] = heap[child];
    hole = child;
  }
  heap[hole] = last;
  return least;
}
