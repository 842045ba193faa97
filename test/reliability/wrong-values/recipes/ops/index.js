'use strict';

// Each file of this folder has some recipes, and any kinds that only those use.

const fs = require('node:fs');
const { tensor } = require('./kinds');

const books = fs
  .readdirSync(__dirname)
  .filter((name) => name !== 'index.js')
  .map((name) => require(`./${name}`));
const joined = (key) => Object.assign({}, ...books.map((book) => book[key]));

module.exports = {
  instances: [tensor([2, 2])],
  kinds: joined('kinds'),
  recipes: joined('recipes'),
};
