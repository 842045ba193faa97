'use strict';

const { check, findView, viewOf } = require('../../../internal');
const { deviceFor, flattenTensors, keyOf, signatureOf } = require('../arguments');
const { Callable } = require('../callable');
const { fitNumbers } = require('../numbers');
const { callerOf } = require('../source');
const { namespace } = require('../typing/builtin');
const { Definition } = require('../typing/definition');
const { CASTS } = require('../typing/gpu');
const { read } = require('../typing/types');
const { Variant } = require('../variant');
const { analyse } = require('./analysis');
const { VECTOR_BYTES, emitNest } = require('./emit');
const { Plan } = require('./plan');
const { Schedule } = require('./schedule');

const { checkEntries, checkInteger, checkOptions, checkSignal, rangeError, splitOptions } = check;

/** @import { Analysis } from './analysis' */
/** @import { Step } from './schedule' */

const MAX_AXES = 16;

/**
 * In a test runner's sandbox, `structuredClone` is missing or makes another realm's arrays.
 * @type {<T>(data: T) => T}
 */
const copyOf = (data) => JSON.parse(JSON.stringify(data));

/** What a nest shares with all that are scheduled from it. */
class Logic {
  /** @type {Map<string, Analysis>} */
  #analyses = new Map();

  /**
   * @param {[string, number][]} axes
   * @param {Definition} definition
   */
  constructor(axes, definition) {
    this.axes = axes;
    this.definition = definition;
  }

  /**
   * An array's length is part of the signature, so that its bounds are checked only once.
   * @param {unknown[]} args
   */
  signatureKey(args) {
    return keyOf(signatureOf(this.definition, args, true));
  }

  /** @param {unknown[]} args */
  analysisFor(args) {
    const key = this.signatureKey(args);
    const known = this.#analyses.get(key);
    if (known) return known;
    const variables = this.axes.map(([name]) => ({
      name,
      type: /** @type {const} */ ('integer'),
      isAssigned: false,
    }));
    const loops = Object.fromEntries(variables.map((variable) => [variable.name, read(variable)]));
    const program = this.definition.type(
      namespace('The nest', { ...CASTS, ...loops }),
      signatureOf(this.definition, args, true),
    );
    const extents = this.axes.map(([, extent]) => extent);
    const ranges = new Map(
      variables.map((variable, i) => [
        variable,
        /** @type {const} */ ([0, Math.max(extents[i] - 1, 0)]),
      ]),
    );
    const analysis = analyse(fitNumbers(program, this.definition, ranges), variables, extents);
    this.#analyses.set(key, analysis);
    return analysis;
  }
}

/**
 * @param {Analysis} analysis
 * @param {any[]} args
 */
function checkApart({ program: { parameters } }, args) {
  parameters.forEach((written, i) => {
    if (!('dtype' in written) || !written.isWritten) return;
    const other = args.findIndex((arg, j) => j !== i && findView(arg)?.overlaps(viewOf(args[i])));
    if (other >= 0) {
      throw new TypeError(
        `'${written.name}' is written, so it must not overlap '${parameters[other].name}'. Pass a copy`,
      );
    }
  });
}

class Nest extends Callable {
  #logic;
  #steps;
  #schedule;
  /** @type {Map<string, { plan: Plan, variant: Variant }>} */
  #built = new Map();

  /**
   * @param {Logic} logic
   * @param {readonly Step[]} steps
   */
  constructor(logic, steps) {
    const schedule = new Schedule(logic.axes, logic.definition.parameters, steps);
    super('nest');
    this.#logic = logic;
    this.#steps = copyOf(steps);
    this.#schedule = schedule;
  }

  /** @param {Step} step */
  #then(...step) {
    // JSON would turn a missing argument into null.
    while (step.at(-1) === undefined) step.pop();
    return new Nest(this.#logic, [...this.#steps, step]);
  }

  get schedule() {
    return copyOf(this.#steps);
  }

  /** @param {unknown[]} args */
  split(...args) {
    return this.#then('split', ...args);
  }

  /** @param {unknown} sizes */
  tile(sizes) {
    return this.#then('tile', sizes);
  }

  /** @param {unknown[]} loops */
  reorder(...loops) {
    return this.#then('reorder', ...loops);
  }

  /** @param {unknown} bindings */
  bind(bindings) {
    return this.#then('bind', bindings);
  }

  /** @param {unknown[]} args */
  cache(...args) {
    return this.#then('cache', ...args);
  }

  /** @param {unknown[]} loops */
  unroll(...loops) {
    return this.#then('unroll', ...loops);
  }

  /** @param {unknown} loop */
  vectorize(loop) {
    return this.#then('vectorize', loop);
  }

  /** @param {any[]} args whose tensors it replaces with their arrays */
  #builtFor(args) {
    const variants = Callable.variantsOf(this);
    flattenTensors(this.#logic.definition, args);
    const isVectorized = this.#schedule.loops.some((loop) => loop.isVectorized);
    const aligned = args.map(
      (arg) => isVectorized && !!findView(arg) && arg.address % VECTOR_BYTES === 0,
    );
    const key = `${this.#logic.signatureKey(args)} ${aligned}`;
    let built = this.#built.get(key);
    if (!built) {
      const plan = new Plan(this.#logic.analysisFor(args), this.#schedule);
      this.#built.set(key, (built = { plan, variant: new Variant(emitNest(plan, aligned)) }));
      variants.push(built.variant);
    }
    return built;
  }

  /**
   * @param {unknown} config
   * @param {unknown[]} args
   */
  launch(config, ...args) {
    const { stream } = checkOptions(config, ['stream'], 'config');
    const { plan, variant } = this.#builtFor(args);
    checkApart(plan.analysis, args);
    variant.launch(deviceFor(stream, args), { ...plan.config, stream }, args);
  }

  /**
   * @param {unknown} config
   * @param {unknown[]} args
   */
  async prepare(config, ...args) {
    const { stream, signal } = checkOptions(config, ['stream', 'signal'], 'config');
    await this.#builtFor(args).variant.kernel.prepare(deviceFor(stream, args), checkSignal(signal));
  }

  dispose() {
    super.dispose();
    this.#built.clear();
  }

  /** @param {unknown[]} args */
  toCuda(...args) {
    return this.#builtFor(args).variant.emitted.source;
  }

  /** @param {unknown[]} args */
  launchConfig(...args) {
    return copyOf(this.#builtFor(args).plan.config);
  }

  /** @param {unknown[]} given the arguments, then options */
  async tune(...given) {
    const [args, options] = splitOptions(given);
    const logic = this.#logic;
    checkApart(this.#builtFor(args).plan.analysis, args);
    /** @param {unknown} other */
    const stepsOf = (other) =>
      other instanceof Nest && other.#logic === logic ? other.schedule : undefined;
    const family = {
      logic,
      start: this,
      stepsOf,
      make: (/** @type {readonly Step[]} */ steps) => new Nest(logic, steps),
    };
    return require('./tune').tune(family, args, options);
  }
}

/**
 * @param {unknown} extents
 * @param {unknown} fn
 * @param {unknown} [options]
 */
function nest(extents, fn, options) {
  const axes = checkEntries('extents', extents).map(([name, extent]) => {
    if (name === 'constants' || name === 'functions')
      throw rangeError("A loop's name", 'another', name);
    return /** @type {[string, number]} */ ([name, checkInteger(`extents.${name}`, extent)]);
  });
  checkInteger('The number of loops', axes.length, 1, MAX_AXES);
  return new Nest(new Logic(axes, new Definition(fn, options, callerOf(nest))), []);
}

exports.Logic = Logic;
exports.Nest = Nest;
exports.nest = nest;
