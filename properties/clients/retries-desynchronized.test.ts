import { expect, test } from 'vitest';
import {
  caller,
  failing,
  HELD,
  judge,
  NOT_EXERCISED,
  offenders,
  range,
  request,
  restarted,
  verdict,
  violation,
  watch,
} from '../testing/history.ts';
import { desynchronized, retriesDesynchronized as property } from './retries-desynchronized.ts';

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
      fleet(50, () => 5, told),
    ).violations[0].reason,
  ).toBe(
    'informers of agent that failed together at 0 s, with 429 and Retry-After, came back together 5 s later: 20 of 20 pairs waited equally long, so the wait has no jitter; the budget is 75%',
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

/** Informers that fail `apart` seconds after one another, and each come back after its wait. */
const retries = (waits, { from = 10, apart = 0, by = caller } = {}) =>
  waits.map((wait, id) => [
    failing(by(id), [], { status: 500 }, from + id * apart),
    request(from + id * apart + wait, by(id), 'list'),
  ]);
const equal = (count, wait = 1) => range(count).map(() => wait);
/** Each a second longer than the one before, so that no two are alike. */
const spread = (count) => range(count).map((n) => 2 + n);

test('five pairs that are all alike are a violation, dated at their return', () => {
  expect(judge(property, retries(equal(6)))).toMatchObject({
    reached: ['informers that failed together try again'],
    violations: [
      violation(
        11,
        'agent',
        [1, 0.75, 'of the pairs'],
        'informers of agent that failed together at 10 s, with 500, came back together 1 s later: 5 of 5 pairs waited equally long, so the wait has no jitter; the budget is 75%',
      ),
    ],
  });
  expect(verdict(property, retries([...equal(6), 2]))).toBe('held');
});

test('fifteen of twenty pairs may be alike, and sixteen may not', () => {
  expect(judge(property, retries([...equal(16), ...spread(5)]))).toMatchObject({ ...HELD, budgetUsed: 1 });
  const sixteen = retries([...equal(17), ...spread(4)]);
  expect(judge(property, sixteen).violations).toMatchObject([{ measured: 0.8 }]);
  expect(verdict(property, sixteen, { budgets: { synchronizedShare: 0.8 } })).toBe('held');
});

test('pairs that are alike by chance do not add up over a large fleet', () => {
  const everyThird = range(90).map((id) => 1 + (id % 3 === 2 ? 1 : 0));
  expect(verdict(property, retries(everyThird))).toBe('held');
});

test('informers fail together within 100 ms', () => {
  expect([0.1, 0.101].map((apart) => verdict(property, retries(equal(6), { apart })))).toEqual([
    'violated',
    'not-exercised',
  ]);
});

test.each([
  [0.1, 0.111, 'violated'],
  [0.1, 0.113, 'held'],
  [10, 10.2, 'violated'],
  [10, 10.22, 'held'],
  [0.099, 0.1, 'not-exercised'],
])('waits are alike within 2%% and 10 ms: %d s beside %d s leaves it %s', (short, long, expected) => {
  expect(verdict(property, retries(range(6).map((id) => (id % 2 ? long : short))))).toBe(expected);
});

test('an attempt that follows at once takes its pair out of the count', () => {
  expect(judge(property, retries([...equal(6), 0.01])).violations[0].reason).toContain('5 of 5 pairs');
});

test('different clients make no pair, and polls are not retries', () => {
  expect(verdict(property, retries(equal(9), { by: (id) => caller(id, { client: `client-${id}` }) }))).toBe(
    'not-exercised',
  );
  expect(verdict(property, retries(equal(9), { by: (id) => caller(id, { purpose: 'poll' }) }))).toBe(
    'not-exercised',
  );
});

test('a failure is not paired with one whose informer is back already', () => {
  expect(verdict(property, [retries(equal(1, 0.1), { from: 9.9 }), retries(equal(5, 0.1))])).toBe(
    'not-exercised',
  );
});

test('only the first request after a failure ends its wait', () => {
  const later = range(6).map((id) => request(12 + id, caller(id), 'watch'));
  expect(judge(property, [retries(equal(6)), later]).violations[0].reason).toContain('together 1 s later');
});

test('watches that fail together count, and those that are closed do not', () => {
  const ending = (how) =>
    judge(
      property,
      range(6).map((id) => [watch(0, 9, caller(id), how, 410), request(10, caller(id), 'list')]),
    );
  expect(ending('error').violations[0].reason).toContain('at 9 s, with an ERROR event with 410, came back');
  expect(ending('closed')).toMatchObject(NOT_EXERCISED);
});

test('a batch that breaks the budget before it is full is told at its true size', () => {
  const [{ reason }] = judge(
    property,
    fleet(18, (id) => (id === 0 ? 9 : 2)),
  ).violations;
  expect(reason).toContain('16 of 17 pairs waited equally long');
});

test.each([
  [{ status: 429, retryAfter: 2 }, 2, 'not-exercised'],
  [{ status: 429, retryAfter: 2 }, 4, 'not-exercised'],
  [{ status: 429, retryAfter: 2 }, 4.1, 'violated'],
  [{ status: 0, cause: 'reset' }, 1, 'not-exercised'],
  [{ status: 0, cause: 'reset' }, 5, 'violated'],
  [{ status: 0, cause: 'refused' }, 1, 'violated'],
  [{ status: 429 }, 1, 'violated'],
])(
  "only a wait of the client's own choosing is judged: after %j, %d s leaves it %s",
  (answer, wait, expected) => {
    expect(
      verdict(
        property,
        fleet(30, () => wait, answer),
      ),
    ).toBe(expected);
  },
);

test('waits that the server set do not hide the equal waits between them', () => {
  const mixed = range(80).map((id) =>
    failing(caller(id), [1], id % 2 ? { status: 429, retryAfter: 1 } : { status: 500 })
      .flat()
      .slice(0, 3),
  );
  expect(judge(property, mixed).violations[0].reason).toContain(
    'with 500, came back together 1 s later: 20 of 20',
  );
});

test('the waits that the server set can be judged too', () => {
  const told = fleet(30, () => 1, { status: 429, retryAfter: 1 });
  expect(
    verdict(
      desynchronized(() => true),
      told,
    ),
  ).toBe('violated');
});
