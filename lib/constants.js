'use strict';

/** @import { Description } from '../scripts/api/description' */

/**
 * The members of one of the driver's enums.
 * @param {string} name
 * @returns {Record<string, number>}
 */
function driverEnum(name) {
  const description = /** @type {Description} */ (
    /** @type {unknown} */ (require('../src/api/driver.json'))
  );
  const type = description.types[name];
  return type.kind === 'enum' ? type.values : {};
}

exports.driverEnum = driverEnum;
