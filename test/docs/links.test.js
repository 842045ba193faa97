'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { ROOT } = require('../support');
const { PAGES, read } = require('./pages');

describe('the manual', () => {
  it('has links that lead somewhere', () => {
    let count = 0;
    for (const page of PAGES) {
      for (const [link, target, heading] of read(page).matchAll(
        /\]\((?!http)([^)#]*)(?:#([^)]*))?\)/g,
      )) {
        count++;
        const file = target ? path.join(path.dirname(page), target) : page;
        assert.ok(fs.existsSync(path.join(ROOT, file)), `${page}: ${link}`);
        if (heading)
          assert.match(
            read(file),
            RegExp(`^#+ ${heading.replaceAll('-', '[ -]')}$`, 'im'),
            `${page}: ${link}`,
          );
      }
    }
    assert.ok(count > PAGES.length, `${count} links`);
  });
});
