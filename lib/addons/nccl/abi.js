'use strict';

// The numbers that JavaScript and the C in src/nccl must agree on.
// The build turns this file into nccl_abi.h, so it must not require anything.

/** What a request asks of a communicator's progress thread. */
const Goal = Object.freeze({
  JOIN: 0,
  OPERATE: 1,
  CLOSE: 2,
});

/** How a request ended. */
const Outcome = Object.freeze({
  DONE: 0,
  FAILED: 1,
  TIMED_OUT: 2,
  DISPOSED: 3,
});

/** Which of NCCL's functions an operation calls. */
const OperationKind = Object.freeze({
  ALL_REDUCE: 0,
  BROADCAST: 1,
  REDUCE: 2,
  ALL_GATHER: 3,
  REDUCE_SCATTER: 4,
  SEND: 5,
  RECV: 6,
});

/** Each operation is passed as one row of float64s. These are the indices of its fields. */
const Row = Object.freeze({
  /** An OperationKind. */
  KIND: 0,
  /** An ncclDataType_t. */
  TYPE: 1,
  /** An ncclRedOp_t. */
  REDUCTION: 2,
  /** The rank of the root, or of the other end. */
  PEER: 3,
  /** The number of elements, as NCCL counts them for this operation. */
  COUNT: 4,
  /** The id of a memory. */
  SOURCE: 5,
  /** In bytes. */
  SOURCE_OFFSET: 6,
  /** The id of a memory. */
  TARGET: 7,
  /** In bytes. */
  TARGET_OFFSET: 8,
});

/** How many float64s a row has. */
const ROW_LENGTH = 9;

/** The size of NCCL's unique id. */
const UNIQUE_ID_BYTES = 128;

exports.Goal = Goal;
exports.OperationKind = OperationKind;
exports.Outcome = Outcome;
exports.ROW_LENGTH = ROW_LENGTH;
exports.Row = Row;
exports.UNIQUE_ID_BYTES = UNIQUE_ID_BYTES;
