/** What the schemas of a stored result are made of. */
import { z } from 'zod';

/** Keeps the fields that a later version added, but leaves them out of its type, so that a typo does not compile. */
export const shape = z.looseObject as unknown as typeof z.object;
export const text = z.string();
export const texts = z.array(text);
export const amount = z.number().min(0);
export const whole = z.int().min(0);

/** What a property measured, against its budget. */
export const breach = shape({ measured: z.number(), budget: z.number(), unit: text });
