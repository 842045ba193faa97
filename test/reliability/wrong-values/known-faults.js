'use strict';

// TEMPORARY. What the sweep finds wrong with the library, and has not been fixed yet. A pattern that
// matches nothing fails the test, so delete it with its fix. Add none for new code.

module.exports = {
  cudajs: [
    /^CUDAArray#(slice at 2|setAsync at 2|copyIntoAsync at 4) accepts/,
    /^CUDAArray.from at 0 throws "Invalid array length"/,
    /^(\w+.fromIpcHandle|IpcMemory|loadModule) at 0 throws .* detached$/,
    /^WritableFrame#publish at 0.meta throws .* bigint$/,
  ],
  'cudajs/gl': [
    /^Renderer#draw\w+ at 1.pointSize accepts (boolean|hostArray)$/,
  ],
  'cudajs/jit': [
    /^(Kernel|Nest)#(launch|prepare) at 0.stream accepts/,
    /^Kernel#(launch|prepare) at 0.(threads|grid|block) accepts/,
    /^Kernel#(launch|prepare) at 1 accepts disposed$/,
    /^Nest#(reorder|unroll) at 0 accepts undefined$/,
  ],
  'cudajs/ops': [
    /^(relu|gelu|sigmoid|tanh)Backward at 1 accepts (zero|small|huge|negative|fraction|wild|bigint)$/,
  ],
  'cudajs/rapids': [
    /^IpcMemory at 0 throws ".*" for string$/s,
    /^\w+Buffer#set at 0 throws ".*(is not iterable|Invalid array length)/,
    /^(Ipc|CUDA)\S+ at \d throws .* detached$/,
  ],
};
