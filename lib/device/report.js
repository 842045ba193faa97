'use strict';

// The bytes in which a kernel reports a failed check: how they are written, and how they are read.

const REPORT_BYTES = 16;
const SITE_BITS = 24;
/** Where `length_and_site` starts, in words of 32 bits. */
const SITE_WORD = 2;

/** How a kernel writes a report. */
const REPORT_SOURCE = `namespace js {

// One store writes it, so that two threads cannot mix their reports.
struct alignas(${REPORT_BYTES}) Report {
  double value;
  unsigned long long length_and_site;
};

// Tells the host of a failed check, unless another thread of the launch already has.
__device__ inline void report(Report *to, int site, double value = 0, long long length = 0) {
  if (*(volatile unsigned long long *)&to->length_and_site) return;
  *to = Report{value, (unsigned long long)length << ${SITE_BITS} | site};
  __threadfence_system();
}

}
`;

/** @type {(words: Uint32Array, index: number) => boolean} */
const hasReport = (words, index) => words[index * (REPORT_BYTES / 4) + SITE_WORD] !== 0;

/**
 * @param {Uint32Array} words
 * @param {number} index
 */
function readReport(words, index) {
  const [value] = new Float64Array(words.buffer, index * REPORT_BYTES, 1);
  const [low, high] = words.subarray(index * (REPORT_BYTES / 4) + SITE_WORD);
  const length = high * 2 ** (32 - SITE_BITS) + (low >>> SITE_BITS);
  return { site: low % 2 ** SITE_BITS, value, length };
}

exports.REPORT_BYTES = REPORT_BYTES;
exports.REPORT_SOURCE = REPORT_SOURCE;
exports.hasReport = hasReport;
exports.readReport = readReport;
