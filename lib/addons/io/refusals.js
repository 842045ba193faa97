'use strict';

// The reasons for which a file is refused. Each message is a sentence that lacks only its subject,
// which is the file's path.

class Refusal extends Error {}

const MAX_QUOTED = 100;

/**
 * What users take for a file of tensors, by its first bytes.
 * @type {[RegExp, string][]}
 */
const LOOKALIKES = [
  [/^$/, 'it is empty'],
  [/^\0+$/, 'it starts with nothing but zeros, as an unfinished download may'],
  [/^version https:\/\/\S*git-lfs/, 'it is a Git LFS pointer. Fetch the file with git lfs pull'],
  [
    /^\s*<(!doctype|!--|\?xml|html|head|body)/i,
    'it is an HTML or XML page, which a download may have saved in place of the file',
  ],
  [/^\x93NUMPY/, 'it is a .npy file. Use readNpy()'],
  [/^[^]{4}\0{4}\{/, 'it is a safetensors file. Use readSafetensors()'],
  [/^PK[^]{28}[^\0]*?\.npy/, 'it is a .npz archive. Unzip it, and read each .npy file'],
  [/^PK[^]{28}[^\0]*?\.pkl/, 'it is a PyTorch checkpoint. Save it as safetensors'],
  [/^PK[^\n -~]{2}/, 'it is a ZIP archive, as a .npz file is. Unzip it first'],
  [/^[^ -~]\x8b/, 'it is compressed with gzip. Decompress it first'],
  [/^\x80[^\0][^]{0,9}[}\]c(\x8a\x95]/, 'it is a Python pickle'],
  [/^\x89HDF/, 'it is an HDF5 file'],
  [/^GGUF/, 'it is a GGUF file'],
  [/^(PAR1|ARROW1)/, 'it is a Parquet or Arrow file. Pass its vectors to fromArrow()'],
  [/^\s*\{\s*"/, 'it is JSON, such as the index of a model in shards, or a server’s error'],
  [
    /^(\xef\xbb\xbf|\xef\xbf\xbd|\xc2\x93|\xff\xfe|\xfe\xff)/,
    'it has been saved as text, which changes its bytes',
  ],
];

/**
 * Text from a file, fit to show in a message.
 * @param {unknown} value
 */
function quote(value) {
  const text = JSON.stringify(value) ?? 'nothing';
  return text.length > MAX_QUOTED ? `${text.slice(0, MAX_QUOTED)}…` : text;
}

/**
 * @param {string} format such as '.npy'
 */
function refusalsOf(format) {
  return {
    /** @param {string} cause */
    damaged: (cause) => new Refusal(`is a damaged ${format} file: ${cause}`),

    /** @type {(size: number, part: string, end: number) => Refusal} */
    cutShort: (size, part, end) =>
      new Refusal(
        `is not a whole ${format} file: it is cut short at ${size} bytes, and its ${part} ends at ${end}`,
      ),

    /** @type {(length: number, most: number) => Refusal} */
    longHeader: (length, most) =>
      new Refusal(`has a header of ${length} bytes, and the limit is ${most}`),

    /** @param {Buffer} start the file's first bytes */
    otherFormat(start) {
      const text = start.toString('latin1');
      const known = LOOKALIKES.find(([pattern]) => pattern.test(text))?.[1];
      const cause = known ?? `it starts with ${quote(text.slice(0, 24))}`;
      return new Refusal(`is not a ${format} file: ${cause}`);
    },
  };
}

exports.Refusal = Refusal;
exports.quote = quote;
exports.refusalsOf = refusalsOf;
