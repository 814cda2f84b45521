/** The ways in which a log store's answer says that it is not all there is. */
import { countOf, fieldsOf, textOf, type Fields } from './event.ts';

const UNFINISHED_QUERY = ['Scheduled', 'Running', 'Failed', 'Cancelled', 'Timeout'];
const NEXT_PAGE = /^(@odata\.)?next_?(page_?)?(token|link|cursor)?$/i;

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
        page.timed_out === true ||
        page.terminated_early === true ||
        countOf(fieldsOf(page._shards).failed) > 0;
      const { total, hits } = fieldsOf(page.hits);
      hitsRead += lengthOf(hits);
      // Elasticsearch stops counting at 10,000, and then says only that there are at least so many.
      const isLowerBound = fieldsOf(total).relation === 'gte' && lengthOf(hits) > 0;
      const hasMoreHits = countOf(fieldsOf(total).value ?? total) + Number(isLowerBound) > hitsRead;
      hasNext = hasMoreHits || namesNextPage(page) || namesNextPage(fieldsOf(page.links));
    },
    whyIncomplete() {
      if (isCut) return 'the log store says that its answer is incomplete; query shorter spans of time';
      return hasNext
        ? 'the log store says that more pages follow; join them all in one file, in order'
        : undefined;
    },
  };
}

function namesNextPage(fields: Fields): boolean {
  // Every line of a plain log comes here too, and is no page.
  if ('auditID' in fields) return false;
  return Object.keys(fields).some((name) => NEXT_PAGE.test(name) && textOf(fields[name]) !== '');
}
