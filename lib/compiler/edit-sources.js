'use strict';

// Has the compiler see an edited text of a source and all its headers, with no change on disk.

const { IncludeScan, redirectIncludes } = require('./compile-includes');

/** @import { Sources } from './compile-includes' */

/**
 * NVRTC matches a header in memory by the exact spelling in the include, and two files may share a
 * spelling. So an edited file is handed over under its full path, and the includes that mean it are
 * changed to that path. That edits the files which hold those includes in their turn.
 * @template {Sources} T
 * @param {T} sources
 * @param {(text: string) => string} edit
 * @returns {Generator<void, T>}
 */
function* editSources(sources, edit) {
  const scan = yield* IncludeScan.of(sources);
  const inMemory = new Map(sources.headers);
  /** @type {Set<string | undefined>} */
  const edited = new Set();
  /** @type {(name: string, text: string) => string} */
  const rewrite = (name, text) =>
    redirectIncludes(edit(text), (include) => {
      const [file] = inMemory.has(include.spelling) ? [] : scan.candidates(name, include);
      return edited.has(file) ? file : undefined;
    });

  const onDisk = [...scan.files].map(([file, bytes]) => [file, bytes.toString()]);
  for (let count = -1; count < edited.size;) {
    count = edited.size;
    for (const [file, text] of onDisk) if (rewrite(file, text) !== text) edited.add(file);
  }

  /** @type {Map<string, string>} */
  const headers = new Map();
  for (const [name, text] of [...onDisk.filter(([file]) => edited.has(file)), ...inMemory]) {
    headers.set(name, rewrite(name, text));
  }
  // An include by a macro or a flag cannot be changed, so its spelling is made to lead to the path.
  for (const [spelling, meanings] of scan.meanings) {
    const [file] = meanings;
    if (edited.has(file) && meanings.size === 1 && !headers.has(spelling)) {
      headers.set(spelling, `#include "${file}"\n`);
    }
  }
  return { ...sources, source: rewrite(sources.name, sources.source), headers: [...headers] };
}

exports.editSources = editSources;
