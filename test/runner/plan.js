'use strict';

// Decides from the command line which files run, in what order, and how many at once.

const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');

const ROOT = path.join(__dirname, '../..');
/** Each job has a GPU context, and so has each child that it starts. */
const MOST_JOBS = 12;
/** These take a good part of a GPU's memory, so they run one after another. */
const LARGE = /\/large\.test\.js$/;
/** These start first, so that the run does not end with one of them running alone. */
const SLOW =
  /addons\/(ops|nccl)\/|schedules|failure-paths|worker|python|examples|samples|random|wrong/;

const isInside = (file, folder) => !path.relative(folder, file).startsWith('..');
const isTestPath = (arg) =>
  arg.endsWith('.js') || (fs.existsSync(arg) && isInside(path.resolve(arg), `${ROOT}/test`));

function filesIn(given) {
  if (!fs.statSync(given).isDirectory()) return [path.resolve(given)];
  return fs
    .readdirSync(given, { recursive: true })
    .filter((name) => name.endsWith('.test.js'))
    .map((name) => path.resolve(given, name));
}

/** A batch is a list of files that one job runs in turn. `options` are for mocha. */
function planRun(args) {
  const [paths, ignored, options] = [[], [], []];
  let jobs = Math.min(Math.max(os.availableParallelism(), 2), MOST_JOBS);
  for (const arg of args) {
    const [, name, value] = /^--(jobs|ignore)=(.*)/.exec(arg) ?? [];
    if (name === 'jobs') jobs = Number(value);
    else if (name === 'ignore') ignored.push(path.resolve(value));
    else if (!arg.startsWith('-') && isTestPath(arg)) paths.push(arg);
    else options.push(arg);
  }
  const files = [...new Set((paths.length > 0 ? paths : [`${ROOT}/test`]).flatMap(filesIn))]
    .filter((file) => !ignored.some((folder) => isInside(file, folder)))
    .map((file) => path.relative(ROOT, file))
    .sort((a, b) => SLOW.test(b) - SLOW.test(a) || a.localeCompare(b));
  const batches = [
    files.filter((file) => LARGE.test(file)),
    ...files.filter((file) => !LARGE.test(file)).map((file) => [file]),
  ];
  return { batches, jobs, options };
}

module.exports = { planRun };
