'use strict';

const { fuse } = require('./fuse');
const { Tensor } = require('./tensor');

// Node reads this form, and the assignments in these files, to offer named imports.
module.exports = { Tensor, fuse, ...require('./arrays'), ...require('./layers') };
