'use strict';

// TEMPORARY. What the sweep finds wrong with the library, and has not been fixed yet. A pattern that
// matches nothing fails the test, so delete it with its fix. Add none for new code.

module.exports = {
  'cudajs/jit': [
    /^(Kernel|Nest)#(launch|prepare) at 0.stream accepts/,
    /^Kernel#(launch|prepare) at 0.(threads|grid|block) accepts/,
    /^Kernel#(launch|prepare) at 1 accepts disposed$/,
    /^Nest#(reorder|unroll) at 0 accepts undefined$/,
  ],
  'cudajs/ops': [
    /^(relu|gelu|sigmoid|tanh)Backward at 1 accepts (zero|small|huge|negative|fraction|wild|bigint)$/,
  ],
};
