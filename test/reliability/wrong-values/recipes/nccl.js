'use strict';

const id = require('../../../fixtures/nccl-id-v1.json');

const kinds = { id: [id, ''] };
const JOIN = { device: 'device?', timeout: 'positive?', signal: 'signal?' };

const recipes = {
  Communicator: null,
  createUniqueId: [],
  'Communicator.join': [{ ...JOIN, id: 'id', rank: 'count', worldSize: 'positive' }],
  'Communicator.fromEnvironment': [JOIN],
  [`Communicator#allReduce Communicator#broadcast Communicator#reduce Communicator#allGather
    Communicator#reduceScatter Communicator#send Communicator#recv Communicator#group
    Communicator#close Communicator#rank Communicator#worldSize Communicator#device`]:
    'Only NCCL makes a communicator. joining.test.js checks the arguments of collectives.',
};

module.exports = { kinds, recipes };
