import { z } from 'zod';
import { readFlowControlObject, servesApiVersion } from '../../config/flow-control/manifests.ts';
import { differences, partOf, releaseOf, type Row, type RowCheck } from './row.ts';

const validationInput = z.object({
  operation: z.enum(['create', 'update']),
  object: z.looseObject({ apiVersion: z.string() }),
});

export const checkValidation: RowCheck = (row) => differences(withoutNulls(row.observed), answerTo(row));

function answerTo(row: Row): object {
  const input = partOf(row, 'input', validationInput);
  const release = releaseOf(row);
  if (!servesApiVersion(release, input.object.apiVersion)) return { accepted: false, status: 404 };
  const { object, errors, doubts, decodes } = readFlowControlObject(input.object, release);
  if (!decodes || doubts.some((doubt) => doubt.refused)) return { accepted: false, status: 400 };
  if (object) return { accepted: true, status: input.operation === 'create' ? 201 : 200, spec: object.spec };
  return { accepted: false, status: 422, fields: [...new Set(errors.map(({ field }) => field))].sort() };
}

/** The server writes an absent list as null, and the model leaves it out. */
function withoutNulls(value: unknown): unknown {
  const isAbsent = (item: unknown): boolean => item === null || (Array.isArray(item) && item.length === 0);
  return JSON.parse(
    JSON.stringify(value ?? {}, (key, item: unknown) => (key !== '' && isAbsent(item) ? undefined : item)),
  );
}
