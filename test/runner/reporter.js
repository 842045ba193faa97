'use strict';

// Mocha's usual reporter, which hands its summary to the runner in place of printing it.

const fs = require('node:fs');
const { format } = require('node:util');
const { Base, Spec } = require('mocha').reporters;

const REPORT_DESCRIPTOR = 3;

module.exports = class extends Spec {
  epilogue() {
    let details = '';
    Base.consoleLog = (...args) => (details += `${format(...args)}\n`);
    Base.list(this.failures);
    const { passes, pending, failures } = this.stats;
    fs.writeFileSync(REPORT_DESCRIPTOR, JSON.stringify({ passes, pending, failures, details }));
  }
};
