export const EXIT = { passed: 0, failed: 1, trouble: 2 } as const;
