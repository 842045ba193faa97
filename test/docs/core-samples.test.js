'use strict';

require('./samples').describeSamples({ ofAddons: false });
