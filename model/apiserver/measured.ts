/** Written by `npm run measure:costs -- fit`, from the rows in recordings/costs/. `costs.ts` says what each is. */
import type { FixedCosts, ObjectCosts } from './costs.ts';

export const FIXED_COSTS: FixedCosts = {
  server: {
    request: { work: [474, 0], garbage: [34500, 0] },
    handshake: { work: [3100, 0], garbage: [45600, 0] },
    start: 1260000,
    idleSecond: 11000,
    idleMark: 80000,
    idleHeap: 81900000,
    outsideHeap: 78300000,
    heapOverhead: 0.0132,
    touchByte: 0.000816,
    allocationSpeed: 263,
    ownCopy: 0.92,
    definitionBytes: 927000,
    watchBytes: 56700,
    connectionBytes: 27500,
  },
  store: { read: 129, readByte: 0.00261, walkKey: 0.141, write: [461, 0.00615], idleSecond: 4000 },
};

export const OBJECT_COSTS: Readonly<Record<'fields' | 'bytes' | 'custom', ObjectCosts>> = {
  fields: {
    protobuf: {
      wholeList: {
        plain: { work: [0, 0.0037], garbage: [147, 1.51], wire: [0, 0.978] },
        gzip: { work: [1.48, 0.00546], garbage: [166, 1.51], wire: [42.5, 0.037] },
        held: [210, 1.14],
      },
      streamingList: {
        plain: { work: [1.03, 0.00633], garbage: [272, 1.55], wire: [0, 0.978] },
        gzip: { work: [1.44, 0.00537], garbage: [228, 1.56], wire: [42.5, 0.037] },
        held: [2870, 0.000444],
      },
      events: {
        plain: { work: [6.33, 0.00943], garbage: [935, 2.42], wire: [20, 1] },
        gzip: { work: [12.2, 0.00753], garbage: [603, 2.56], wire: [70.4, 0.062] },
      },
    },
    json: {
      wholeList: {
        plain: { work: [0, 0.0124], garbage: [0, 2.64], wire: [114, 1.34] },
        gzip: { work: [1.51, 0.0136], garbage: [263, 0.685], wire: [38.9, 0.0643] },
        held: [0, 2.33],
      },
      streamingList: {
        plain: { work: [3.93, 0.0184], garbage: [418, 2.14], wire: [115, 1.34] },
        gzip: { work: [3.04, 0.0132], garbage: [542, 2.07], wire: [38.7, 0.0645] },
        held: [2810, 0.0104],
      },
      events: {
        plain: { work: [12.4, 0.037], garbage: [1170, 2.59], wire: [196, 1.33] },
        gzip: { work: [15, 0.0292], garbage: [1130, 2.58], wire: [48.1, 0.0737] },
      },
    },
    decode: { work: [1.69, 0.00501], garbage: [767, 6.23] },
    filter: { work: [0.0834, 0.0000484], garbage: [66.9, 0] },
    update: { work: [1060, 0.546], garbage: [80100, 148] },
    patch: { work: [1190, 0.553], garbage: [92200, 168] },
    deliver: { work: [15.6, 0.00391], garbage: [36.3, 0.00171] },
    decoded: [621, 2.33],
    mark: [0.546, 0.00185],
  },
  bytes: {
    protobuf: {
      wholeList: {
        plain: { work: [1.93, 0.00178], garbage: [439, 0.995], wire: [0, 0.993] },
        gzip: { work: [16.2, 0.00514], garbage: [585, 0.965], wire: [0, 0.791] },
        held: [215, 1],
      },
      streamingList: {
        plain: { work: [8.72, 0.00144], garbage: [584, 1.11], wire: [0, 0.993] },
        gzip: { work: [13.6, 0.0049], garbage: [720, 1.11], wire: [0, 0.791] },
        held: [305, 0.00967],
      },
      events: {
        plain: { work: [15.2, 0.00179], garbage: [2230, 0.995], wire: [20, 1] },
        gzip: { work: [26.6, 0.00543], garbage: [2290, 0.956], wire: [0, 0.801] },
      },
    },
    json: {
      wholeList: {
        plain: { work: [5.27, 0.00342], garbage: [1020, 1.63], wire: [10.4, 1.33] },
        gzip: { work: [5.73, 0.016], garbage: [666, 0.174], wire: [0, 0.795] },
        held: [313, 1.74],
      },
      streamingList: {
        plain: { work: [13.7, 0.00357], garbage: [1010, 1.36], wire: [10.4, 1.33] },
        gzip: { work: [0.388, 0.0166], garbage: [919, 1.53], wire: [0, 0.795] },
        held: [291, 0.00855],
      },
      events: {
        plain: { work: [29, 0.0124], garbage: [2730, 0.961], wire: [73.5, 1.33] },
        gzip: { work: [27.6, 0.0229], garbage: [2600, 1.15], wire: [0, 0.802] },
      },
    },
    decode: { work: [4.76, 0.00163], garbage: [2570, 4.24] },
    filter: { work: [0.211, 0.0000112], garbage: [78.6, 0.000126] },
    update: { work: [1630, 0.0235], garbage: [127000, 45.3] },
    patch: { work: [1630, 0.051], garbage: [148000, 41.6] },
    deliver: { work: [15.5, 0.00165], garbage: [170, 0.0255] },
    decoded: [2040, 1.04],
    mark: [2.67, 0],
  },
  custom: {
    protobuf: {
      wholeList: {
        plain: { work: [11.7, 0.032], garbage: [769, 11.8], wire: [24, 1] },
        gzip: { work: [13.1, 0.0317], garbage: [0, 11], wire: [5.3, 0.0362] },
        held: [0, 2.18],
      },
      streamingList: {
        plain: { work: [10.2, 0.0338], garbage: [0, 10.8], wire: [24, 1] },
        gzip: { work: [6.23, 0.0253], garbage: [0, 11.3], wire: [5.95, 0.0358] },
        held: [0, 6.86],
      },
      events: {
        plain: { work: [15.1, 0.0558], garbage: [564, 11.1], wire: [50, 1] },
        gzip: { work: [4.35, 0.0488], garbage: [570, 11.5], wire: [75.8, 0.0231] },
      },
    },
    json: {
      wholeList: {
        plain: { work: [11.7, 0.032], garbage: [769, 11.8], wire: [24, 1] },
        gzip: { work: [13.1, 0.0317], garbage: [0, 11], wire: [5.3, 0.0362] },
        held: [0, 2.18],
      },
      streamingList: {
        plain: { work: [10.2, 0.0338], garbage: [0, 10.8], wire: [24, 1] },
        gzip: { work: [6.23, 0.0253], garbage: [0, 11.3], wire: [5.95, 0.0358] },
        held: [0, 6.86],
      },
      events: {
        plain: { work: [15.1, 0.0558], garbage: [564, 11.1], wire: [50, 1] },
        gzip: { work: [4.35, 0.0488], garbage: [570, 11.5], wire: [75.8, 0.0231] },
      },
    },
    decode: { work: [48.4, 0.0832], garbage: [0, 69.4] },
    filter: { work: [0.193, 0.0000774], garbage: [49.6, 0.0019] },
    update: { work: [1710, 0.634], garbage: [0, 422] },
    patch: { work: [1630, 0.69], garbage: [18100, 422] },
    deliver: { work: [14.4, 0.00509], garbage: [0, 0.061] },
    decoded: [0, 8.48],
    mark: [0, 0.00999],
  },
};
