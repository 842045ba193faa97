'use strict';

// Finds every file of the user's that a source might include. NVRTC has no safe way to list them:
// its time trace names them, but that is shared by all the compilations of a process. So this errs
// on the side of too many, and looks in each branch of each #if, in comments, and in every folder
// that has the name. Where it cannot be sure of having found them all, it says so.

const fs = require('node:fs');
const path = require('node:path');
const { system } = require('../util/system');

/** @import { Request } from './compile-request' */
/** @typedef {Pick<Request, 'source' | 'name' | 'headers' | 'flags'>} Sources */
/** @typedef {{ spelling: string, isQuoted: boolean, isNext?: boolean }} Include */

const GAP = String.raw`(?:\s|/\*[^]*?\*/)*`;
/** The end of a comment counts as a `#`, since a comment may stand between the two. */
const DIRECTIVE = String.raw`include(?<=(?:#|%:|\*/)\s*include)`;
/** Asking whether the operator exists names no file. */
const OPERATOR = String.raw`__has_include(?<!(?:defined[\s(]*|def\s+|/[/*]\s*)__has_include)`;
const FILE_NAME = String.raw`"[^"#\n]+"|<[^>#\n]+>`;
const INCLUDE = RegExp(
  String.raw`((?:${DIRECTIVE}|${OPERATOR})(_next)?\b${GAP}(?:\(${GAP})?)(${FILE_NAME})?`,
  'g',
);
/** The clock, and a search that starts from whichever file uses the macro that holds it. */
const UNPREDICTABLE = /__(?:DATE|TIME|TIMESTAMP)__|\bdefine\b.*__has_include/;
const LINE_SPLICE = /\\[ \t]*\r?\n/g;

const FOLDER_FLAG = /^(?:-I|--include-path)\s*=?\s*(.*)/;
const FILE_FLAG = /^(?:-include|--pre-include)\s*=?\s*(.*)/;
const MACRO_FLAG = /^(?:-D|--define-macro)\s*=?\s*(.*)/;
const PRECOMPILED_FLAG = /^--?(?:\w+-)?pch/;

/**
 * @param {string[]} flags
 * @param {RegExp} pattern
 */
function valuesOf(flags, pattern) {
  return flags.flatMap((flag, i) => {
    const value = pattern.exec(flag.trim())?.[1];
    return value === undefined ? [] : value || (flags[i + 1] ?? '').trim();
  });
}

/** @param {string[]} flags */
const includeFoldersOf = (flags) => valuesOf(flags, FOLDER_FLAG);

/**
 * @param {string} name with its quotes or angle brackets
 * @returns {Include}
 */
const parseInclude = (name, isNext = false) => ({
  spelling: name.slice(1, -1),
  isQuoted: name[0] === '"',
  isNext,
});

/**
 * The system resolves the folder, because `link/..` is not the folder that holds the link. The file
 * keeps its own name, because what it includes is sought beside that name.
 * @param {string} folder
 * @param {string} spelling
 */
function findFile(folder, spelling) {
  const file = path.isAbsolute(spelling) ? spelling : `${folder}/${spelling}`;
  if (!fs.existsSync(file)) return [];
  return [
    system.pathInC(path.join(fs.realpathSync.native(path.dirname(file)), path.basename(file))),
  ];
}

class IncludeScan {
  /**
   * The contents of the files, by their paths.
   * @type {Map<string, Buffer>}
   */
  files = new Map();
  /**
   * The files that each spelling stands for in one place or another. Undefined is none of these.
   * @type {Map<string, Set<string | undefined>>}
   */
  meanings = new Map();
  /** Whether the request and these files are all that the result depends on. */
  isComplete = true;

  #folders;
  #sourceFolder;
  /** @type {[name: string, text: string][]} */
  #texts;
  /**
   * The files that include something by a macro.
   * @type {Set<string>}
   */
  #macroUsers = new Set();

  /**
   * What each spelling was found to be in each folder, since most headers are included many times.
   * @type {Map<string, string[]>}
   */
  #found = new Map();

  /**
   * @param {Sources} sources
   * @param {string[]} laterFolders
   */
  constructor({ source, name, headers, flags }, laterFolders) {
    this.#folders = [...includeFoldersOf(flags), ...laterFolders];
    this.#sourceFolder = path.dirname(name);
    const macros = valuesOf(flags, MACRO_FLAG).map((macro) => `\n#define ${macro}`);
    this.#texts = [[name, source + macros.join('')], ...headers];
    if (flags.some((flag) => PRECOMPILED_FLAG.test(flag.trim()))) this.isComplete = false;
  }

  /**
   * Makes a scan, and pauses after each include.
   * @param {Sources} sources
   * @param {string[]} [laterFolders] to search after the user's own
   */
  static *of(sources, laterFolders = []) {
    const scan = new IncludeScan(sources, laterFolders);
    for (const spelling of valuesOf(sources.flags, FILE_FLAG)) {
      scan.#follow('.', { spelling, isQuoted: true });
    }
    for (let done = 0; done < scan.#texts.length;) {
      yield* scan.#read(...scan.#texts[done++]);
      if (done === scan.#texts.length) yield* scan.#guessAtMacros();
    }
    return scan;
  }

  get hasMacroInclude() {
    return this.#macroUsers.size > 0;
  }

  /** @type {(folder: string, spelling: string) => string[]} */
  #find(folder, spelling) {
    const key = `${folder}\0${spelling}`;
    const files = this.#found.get(key) ?? findFile(folder, spelling);
    this.#found.set(key, files);
    return files;
  }

  /**
   * The files that an include could mean. The compiler takes the first.
   * @param {string} includer
   * @param {Include} include
   */
  candidates(includer, { spelling, isQuoted, isNext }) {
    const folders = isQuoted
      ? [path.dirname(includer), ...this.#folders, this.#sourceFolder]
      : this.#folders;
    const found = [...new Set(folders)].flatMap((folder) => this.#find(folder, spelling));
    return isNext ? found.filter((file) => file !== includer) : found;
  }

  /**
   * @param {string} includer
   * @param {Include} include
   */
  #follow(includer, include) {
    const found = this.candidates(includer, include);
    const meanings = this.meanings.get(include.spelling) ?? new Set();
    this.meanings.set(include.spelling, meanings.add(found[0]));
    for (const file of found) {
      if (this.files.has(file)) continue;
      try {
        const bytes = fs.readFileSync(file);
        this.files.set(file, bytes);
        this.#texts.push([file, bytes.toString()]);
      } catch {
        // It is a folder, or may not be read. The compiler cannot include it either.
      }
    }
  }

  /**
   * @param {string} includer
   * @param {string} text
   */
  *#read(includer, text) {
    const code = text.replace(LINE_SPLICE, '');
    if (UNPREDICTABLE.test(code)) this.isComplete = false;
    for (const [, , next, name] of code.matchAll(INCLUDE)) {
      // A name that is not UTF-8 has lost the bytes that would find its file.
      if (!name || name.includes('\uFFFD')) {
        this.isComplete = false;
        this.#macroUsers.add(includer);
      } else {
        this.#follow(includer, parseInclude(name, Boolean(next)));
      }
      yield;
    }
    yield;
  }

  /** Such a macro is nearly always defined as a file's name, so each of those is tried. */
  *#guessAtMacros() {
    if (this.#macroUsers.size === 0) return;
    const definition = RegExp(String.raw`\bdefine\s+\w+[\s=]+(${FILE_NAME})`, 'g');
    const names = this.#texts.flatMap(([, text]) => [...text.matchAll(definition)]);
    for (const includer of this.#macroUsers) {
      for (const [, name] of names) this.#follow(includer, parseInclude(name));
      yield;
    }
  }
}

/**
 * @param {string} text
 * @param {(include: Include) => string | undefined} pathFor gives a path to include instead
 */
const redirectIncludes = (text, pathFor) =>
  text.replace(INCLUDE, (whole, before, next, name) => {
    const file = name && pathFor(parseInclude(name, Boolean(next)));
    return file ? `${before}"${file}"` : whole;
  });

exports.IncludeScan = IncludeScan;
exports.includeFoldersOf = includeFoldersOf;
exports.redirectIncludes = redirectIncludes;
