'use strict';

// What can be known of a module's kernels from their symbols and from PTX.

const { addonWithoutDriver } = require('../native/addon');
const { parseDeclaration } = require('./signature');

/**
 * @typedef {object} Parameter
 * @property {string} [type] as C spells it
 * @property {number} [size] in bytes
 * @property {string} [ptx] PTX's class of a scalar, such as 'u32' or 'f32'
 */
/**
 * @typedef {object} KernelInfo
 * @property {string} symbol
 * @property {string} name
 * @property {string[]} aliases the spellings under which its template was instantiated
 * @property {Parameter[]} [parameters]
 */

/**
 * A C++ symbol holds its parameters' types. An `extern "C"` one holds nothing.
 * @param {string} symbol
 * @param {Parameter[]} [layout]
 * @returns {KernelInfo}
 */
function describeSymbol(symbol, layout) {
  const spelling = addonWithoutDriver().demangle(symbol);
  if (!spelling) return { symbol, name: symbol, aliases: [], parameters: layout };
  const { name, types } = parseDeclaration(spelling);
  return { symbol, name, aliases: [], parameters: withTypes(layout, types) };
}

/**
 * @param {Parameter[] | undefined} layout
 * @param {string[]} types
 */
function withTypes(layout, types) {
  if (layout && layout.length !== types.length) return layout;
  return types.map((type, i) => ({ ...layout?.[i], type }));
}

/**
 * @param {string} declaration
 * @returns {Parameter}
 */
function parsePtxParameter(declaration) {
  const [, kind, bits] = /\.([busf])(\d+)\b/.exec(declaration) ?? [];
  const count = /\[(\d+)\]/.exec(declaration)?.[1];
  const size = (Number(bits ?? 64) / 8) * Number(count ?? 1);
  return count || !kind || kind === 'b' ? { size } : { size, ptx: kind + bits };
}

/**
 * @param {string} ptx
 * @returns {KernelInfo[]}
 */
function describePtx(ptx) {
  const code = ptx.replace(/\/\/.*|\/\*[^]*?(\*\/|$)/g, '');
  /** @type {Map<string, KernelInfo>} */
  const kernels = new Map();
  for (const [, symbol, list = ''] of code.matchAll(/\.entry\s+([\w$]+)\s*(?:\(([^()]*)\))?/g)) {
    const layout = list.trim() ? list.split(',').map(parsePtxParameter) : [];
    kernels.set(symbol, describeSymbol(symbol, layout));
  }
  return [...kernels.values()];
}

/** @param {KernelInfo} kernel */
const declarationOf = ({ name, parameters = [] }) =>
  `${name}(${parameters.map(({ type }) => type ?? '?').join(', ')})`;

/**
 * @param {KernelInfo[]} kernels
 * @param {string} wanted a symbol, a name with or without its namespace, or a whole declaration
 */
function findKernel(kernels, wanted) {
  /** @param {string} text */
  const squeeze = (text) => text.replace(/\s/g, '');
  const key = squeeze(wanted);
  /** @param {(name: string) => boolean} test */
  const matching = (test) =>
    kernels.filter((kernel) =>
      [kernel.symbol, kernel.name, declarationOf(kernel), ...kernel.aliases]
        .map(squeeze)
        .some(test),
    );
  const exact = matching((name) => name === key);
  const found = exact.length > 0 ? exact : matching((name) => name.endsWith(`::${key}`));
  if (found.length === 1) return found[0];

  if (found.length > 1) {
    const choices = found.map(declarationOf).join("', '");
    throw new RangeError(`Several kernels are named '${wanted}'. Ask for one of '${choices}'`);
  }
  const names = kernels.map(({ name }) => name).join(', ') || 'none';
  throw new RangeError(
    `The module has no kernel named '${wanted}'. It has: ${names}. ` +
      "A template's instances must be listed in the templates option",
  );
}

exports.describePtx = describePtx;
exports.describeSymbol = describeSymbol;
exports.findKernel = findKernel;
exports.withTypes = withTypes;
