'use strict';

const { fromArrow } = require('./arrow');
const { readNpy, writeNpy } = require('./npy');
const { readSafetensors, writeSafetensors } = require('./safetensors');

exports.fromArrow = fromArrow;
exports.readNpy = readNpy;
exports.readSafetensors = readSafetensors;
exports.writeNpy = writeNpy;
exports.writeSafetensors = writeSafetensors;
