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

  it('names only paths that exist', () => {
    const named = PAGES.flatMap((page) =>
      Array.from(
        read(page).matchAll(/\b(?<![/.])(?:lib|src|test|scripts)\/[\w./-]*\w/g),
        ([file]) => ({ page, file }),
      ),
    );
    assert.ok(named.length > PAGES.length, `${named.length} paths`);
    assert.deepEqual(
      named.filter(({ file }) => !fs.existsSync(path.join(ROOT, file))),
      [],
    );
  });
});
