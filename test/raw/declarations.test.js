'use strict';

// Checks what we state about CUDA against the toolkit's own headers.

const assert = require('node:assert/strict');
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const cuda = require('cudajs');
const { describe: describeLibrary, format } = require('../../scripts/api/describe');
const {
  compileWithToolkit,
  findIncludeFolder,
  includeHeaders,
  nameTags,
} = require('../../scripts/api/toolkit');
const { libraries, roles } = require('../../src/api/annotations.json');
const { ROOT, itIf } = require('../support');

const include = findIncludeFolder();
const toolkitVersion =
  include &&
  Number(
    /#define CUDA_VERSION (\d+)/.exec(fs.readFileSync(path.join(include, 'cuda.h'), 'utf8'))[1],
  );
const hasToolkit = toolkitVersion === 13000;
const itWithToolkit = itIf(hasToolkit, 'the CUDA 13.0 toolkit');

const hasClang = !spawnSync('clang', ['--version']).error;
const same = (a, b) => `__builtin_types_compatible_p(${a}, ${b})`;

function* claimsAboutFields(type, fields, prefix = '') {
  for (const { name, fields: inner, offset, type: spelling } of fields) {
    if (inner) yield* claimsAboutFields(type, inner, name ? `${prefix}${name}.` : prefix);
    else
      yield `offsetof(${type}, ${prefix}${name}) == ${offset} && ${same(`__typeof__(((${type} *)0)->${prefix}${name})`, spelling)}`;
  }
}

function* claimsOf({ constants, types, functions }) {
  for (const [name, value] of Object.entries(constants)) yield `(long long)${name} == ${value}`;
  for (const [name, type] of Object.entries(types)) {
    if (type.kind === 'alias') yield same(name, type.type);
    if (type.kind === 'handle') yield same(name, `struct ${type.tag} *`);
    for (const [key, value] of Object.entries(type.values ?? {})) yield `${key} == ${value}`;
    if (type.fields)
      yield* [`sizeof(${name}) == ${type.size}`, ...claimsAboutFields(name, type.fields)];
  }
  for (const [name, { symbol = name, returns, params }] of Object.entries(functions)) {
    yield same(
      `__typeof__(${symbol})`,
      `${returns}(${params.map(([, type]) => type).join(', ') || 'void'})`,
    );
  }
}

function check(library, description) {
  const assertions = [...claimsOf(description)].map(
    (claim) => `_Static_assert(${claim}, "${claim}");\n`,
  );
  // With this, cuda.h declares each version of a function under its exact symbol.
  const exact = library === 'driver' ? '#define __CUDA_API_VERSION_INTERNAL\n' : '';
  const headers = includeHeaders(libraries[library]) + nameTags(description.types);
  compileWithToolkit('cc', exact + headers + assertions.join(''));
}

function hasHeadersOf(library) {
  const { toolkit } = require(`../../src/api/${library}.json`);
  const isSame = `_Static_assert(${libraries[library].versionMacro} == ${toolkit}, "");`;
  try {
    compileWithToolkit('cc', includeHeaders(libraries[library]) + isSame);
    return true;
  } catch {
    return false;
  }
}

function devicePropertyFields() {
  const header = fs.readFileSync(path.join(include, 'driver_types.h'), 'utf8');
  const body = /struct __device_builtin__ cudaDeviceProp\s*{([^]*?)\n};/
    .exec(header)[1]
    .replace(/\/\*[^]*?\*\//g, '');
  return [...body.matchAll(/(\w+)(?:\[(\d+)\])?;/g)]
    .map(([, name, length]) => ({ name, length }))
    .filter(({ name }) => name !== 'reserved');
}

describe('our declarations', () => {
  for (const library of Object.keys(libraries)) {
    const [isThere, needed] = libraries[library].isInternal
      ? [hasHeadersOf(library), `that release of ${libraries[library].headers}`]
      : [hasToolkit, 'the CUDA 13.0 toolkit'];
    itIf(isThere, needed)(`of the ${library} match its headers`, () => {
      check(library, require(`../../src/api/${library}.json`));
    });

    itIf(isThere && hasClang, `${needed} and clang`)(
      `of the ${library} are what npm run describe-api writes`,
      () => {
        const committed = fs.readFileSync(`${ROOT}/src/api/${library}.json`, 'utf8');
        assert.deepEqual(
          format(describeLibrary(libraries[library], roles)).split('\n'),
          committed.split('\n'),
        );
      },
    );
  }

  itWithToolkit('would be caught if they did not', () => {
    const mistakes = [
      [(d) => (d.functions.cuMemAlloc.symbol = 'cuMemAlloc'), /cuMemAlloc/],
      [(d) => d.types.CUresult.values.CUDA_ERROR_NOT_READY++, /CUDA_ERROR_NOT_READY/],
      [(d) => (d.types.CUDA_MEMCPY3D.fields[4].offset += 4), /srcMemoryType/],
    ];
    for (const [spoil, complaint] of mistakes) {
      const description = structuredClone(require('../../src/api/driver.json'));
      spoil(description);
      assert.throws(() => check('driver', description), complaint);
    }
  });

  itWithToolkit('cover every field of cudaDeviceProp', () => {
    const properties = cuda.devices[0].getProperties();
    const fields = devicePropertyFields();
    assert.ok(fields.length > 80);
    for (const { name, length } of fields) {
      assert.ok(name in properties, name);
      if (length && name !== 'name') assert.equal(properties[name].length, Number(length), name);
    }
  });

  itIf(hasToolkit && !cuda.isEmulated(), 'a GPU and the CUDA 13.0 toolkit')(
    'give the values that cudaGetDeviceProperties does',
    () => {
      const values = devicePropertyFields()
        .filter(({ name }) => !['name', 'uuid', 'luid', 'luidDeviceNodeMask'].includes(name))
        .flatMap(({ name, length }) =>
          length ? Array.from({ length }, (_, i) => [name, i]) : [[name]],
        );
      const prints = values.map(
        ([name, i]) => `printf("%lld ", (long long)p.${name}${i === undefined ? '' : `[${i}]`});`,
      );
      const source = `#include <stdio.h>\n#include <cuda_runtime_api.h>
      int main(void) { struct cudaDeviceProp p; if (cudaGetDeviceProperties(&p, 0)) return 1; ${prints.join('')} }`;
      const folder = path.join(include, '../lib64');
      const printed = compileWithToolkit('cc', source, {
        run: true,
        flags: [`-L${folder}`, `-Wl,-rpath,${folder}`, '-lcudart'],
      }).split(' ');

      const properties = cuda.devices[0].getProperties();
      assert.deepEqual(
        values.map(
          ([name, i]) => `${name} ${i === undefined ? properties[name] : properties[name][i]}`,
        ),
        values.map(([name], at) => `${name} ${printed[at]}`),
      );
    },
  );
});
