'use strict';

// A plain call of a library's function as a step of a program. src/ops/invocation.c makes the call.

const abi = require('../abi');
const { Region } = require('../planning/region');
const { inOrder } = require('./library');

/** @import { Argument, Program } from '../planning/program' */
/** @import { Library } from './library' */
/**
 * @typedef {object} Invocation
 * @property {string} name the function's
 * @property {number} routine the id of the routine that owns what the call uses
 * @property {number} handle the first argument
 * @property {(Argument | typeof HOST_INT)[]} args the others
 * @property {Region | null} [workspace]
 * @property {string} [setWorkspace] the function that takes the workspace, if it is no argument
 * @property {number} [repeats] for a call that is made once for each item of a batch. Every region but
 *   the workspace then holds that many items, one after another
 * @property {Region[]} [reached] what the call uses through a list of addresses
 * @property {string} [blockingCall] what to call it in a refusal, if it waits for the GPU
 */

/** Stands for the address of an int on the host, whose value nobody needs. */
const HOST_INT = Symbol('an int on the host');

/** @type {(program: Program, library: Library, invocation: Invocation) => void} */
function invoke(program, library, invocation) {
  const { name, args, workspace, setWorkspace, repeats = 1, reached = [] } = invocation;
  /** @param {string} own */
  function wordsOf(own) {
    const { entry, address } = library.find(own);
    return [entry, address];
  }
  /** @type {Record<keyof typeof abi.Invocation, Argument | Argument[]>} */
  const parameters = {
    SET_STREAM: wordsOf(`${library.name}SetStream`),
    SET_WORKSPACE: setWorkspace && workspace ? wordsOf(setWorkspace) : [null, null],
    FUNCTION: wordsOf(name),
    HANDLE: invocation.handle,
    WORKSPACE: workspace,
    ARGUMENT_COUNT: args.length,
    ARGUMENTS: args.map((arg) => (arg === HOST_INT ? null : arg)),
    STEPS: args.map((arg) =>
      arg instanceof Region && arg !== workspace ? (arg.length / repeats) * arg.type.bytes : 0,
    ),
    REPEATS: repeats,
    HOST_INT: args.indexOf(HOST_INT),
    REACHED: [null, ...reached],
  };
  program.callRoutine(name, invocation.routine, inOrder(abi.Invocation, parameters));
  program.steps[program.steps.length - 1].blockingCall = invocation.blockingCall;
}

exports.HOST_INT = HOST_INT;
exports.invoke = invoke;
