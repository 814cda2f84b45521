import { expect, test } from 'vitest';
import {
  caller,
  failing,
  HELD,
  judge,
  NOT_EXERCISED,
  offenders,
  range,
  restarted,
} from '../testing/history.ts';
import { retriesDesynchronized as property } from './retries-desynchronized.ts';

const fleet = (count: number, waitOf: (id: number) => number, answer = { status: 500 }) =>
  range(count).map((id) =>
    failing(caller(id), [waitOf(id)], answer)
      .flat()
      .slice(0, 3),
  );
/** Spread evenly between 0.8 and 1.6 s, in no order. */
const jittered = (id: number) => 0.8 + 0.8 * (Math.abs(Math.sin(id * id + 1) * 1e4) % 1);

test('equal waits are a violation', () => {
  const told = { status: 429, retryAfter: 2 };
  expect(
    judge(
      property,
      fleet(50, () => 2, told),
    ).violations[0].reason,
  ).toBe(
    'informers of agent that failed together at 0 s, with 429 and Retry-After, came back together 2 s later: 20 of 20 pairs waited equally long, so the wait has no jitter; the budget is 50%',
  );
});

test('jitter holds, even in a fleet so large that many return in every instant', () => {
  expect(judge(property, fleet(3000, jittered))).toMatchObject(HELD);
});

test("one process's informers are judged once they make five pairs", () => {
  expect(
    offenders(
      judge(
        property,
        fleet(6, () => 1),
      ),
    ),
  ).toEqual(['agent']);
  expect(
    judge(
      property,
      fleet(5, () => 1),
    ),
  ).toMatchObject(NOT_EXERCISED);
  expect(judge(property, fleet(6, jittered))).toMatchObject(HELD);
  expect(
    offenders(
      judge(
        property,
        range(2).map((id) => failing(caller(id), [1, 2, 4, 8, 16]).flat().slice(0, -1)),
      ),
    ),
  ).toEqual(['agent']);
});

test('informers that failed apart, came back at once or were restarted make no pairs', () => {
  expect(
    judge(
      property,
      range(30).map((id) => failing(caller(id), [100], { status: 500 }, id)),
    ),
  ).toMatchObject(NOT_EXERCISED);
  expect(
    judge(
      property,
      fleet(30, () => 0.01),
    ),
  ).toMatchObject(NOT_EXERCISED);
  expect(
    judge(property, [range(30).map((id) => restarted(1, caller(id))), fleet(30, () => 1)]),
  ).toMatchObject(NOT_EXERCISED);
});
