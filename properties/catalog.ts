import type { Property } from './property.ts';

export const PROPERTIES: readonly Property[] = [];
