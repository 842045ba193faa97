'use strict';

require('./samples').describeSamples({ ofAddons: true });
