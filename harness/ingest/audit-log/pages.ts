/** The ways in which a log store's answer says that it is not all there is. */
import { countOf, fieldsOf, textOf } from './event.ts';

const UNFINISHED_QUERY = ['Scheduled', 'Running', 'Failed', 'Cancelled', 'Timeout'];

export interface Pages {
  readonly add: (value: unknown, lengthOf: (array: unknown) => number) => void;
  /** Why the pages of one file are not the whole answer. */
  whyIncomplete(): string | undefined;
}

export function startPages(): Pages {
  let isCut = false;
  let hasNext = false;
  let hitsRead = 0;
  return {
    add(value, lengthOf) {
      const page = fieldsOf(value);
      // CloudWatch Logs Insights, Azure Log Analytics and Elasticsearch.
      isCut ||=
        countOf(fieldsOf(page.statistics).recordsMatched) > lengthOf(page.results) ||
        ('results' in page && UNFINISHED_QUERY.includes(textOf(page.status))) ||
        fieldsOf(page.error).code === 'PartialError' ||
        page.timed_out === true;
      const { total, hits } = fieldsOf(page.hits);
      hitsRead += lengthOf(hits);
      const hasMoreHits = countOf(fieldsOf(total).value ?? total) > hitsRead;
      hasNext = hasMoreHits || textOf(page.nextToken ?? page.NextToken ?? page.nextPageToken) !== '';
    },
    whyIncomplete() {
      if (isCut) return 'the log store says that its answer is incomplete; query shorter spans of time';
      return hasNext
        ? 'the log store says that more pages follow; join them all in one file, in order'
        : undefined;
    },
  };
}
