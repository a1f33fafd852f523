import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { gate, lines } from './support.mjs';

const files = { 'src/a.js': 'a\n', 'src/b.js': 'b\n', 'README.md': 'hi\n', 'package.json': '{}\n' };
const OUTSIDE = { sandboxed: false, leaves: 'It needs the network.' };
const offered = (decision) => decision.offers?.find(({ grant }) => grant.kind !== 'sandboxed')?.grant.values;

describe('with no rule', () => {
  test.each([true, false])('commands that only read the workspace run unasked (sandboxed: %s)', async (sandboxed) => {
    const reins = await gate({ files });
    const reading = lines`
      ls -la
      cat README.md | head -5
      rg -n "foo bar" src
      grep -rn TODO . --include=*.js
      git status --short && git diff HEAD~1 -- src
      git log --oneline -10
      git branch -a
      git -C src show HEAD:README.md
      sleep 2
      cd src && wc -l *.js
      find . -name '*.js' -not -path './node_modules/*' | sort | uniq -c
      sed -n '1,20p' src/a.js
      jq .scripts package.json 2>/dev/null || echo "none"
      echo "$(pwd)" 2>&1
      diff <(sort src/a.js) <(sort src/b.js)
      timeout 5 tail -n 3 < README.md
      [ -f README.md ] && echo yes
      LANG=C sort src/{a,b}.js
      node --version`;
    expect(reins.other('allow', reading, { sandboxed })).toEqual([]);
  });

  test('a flag, redirect, variable or substitution that does more makes it ask', async () => {
    const reins = await gate({ files });
    const more = lines`
      sort -o out README.md
      sort --compress-program=./x README.md
      uniq README.md out
      sed -i s/a/b/ src/a.js
      sed -n 'w out' README.md
      sed 's/a/b/e' README.md
      find . -delete
      find . -exec touch {} +
      find . -fprint out
      rg --pre ./x foo
      tree -o out
      git diff --output=out
      git log --outp=out
      git -c core.pager=./x log
      git branch new
      git tag v1
      git config user.name x
      git stash
      git grep -O./x foo
      date -s tomorrow
      ls > out
      ls >> out
      ls &> out
      ls >& out
      cat README.md | tee out
      ls $(touch out)
      ls <(touch out)
      echo "$(echo $(touch out))"
      { ls; touch out; }
      (ls && touch out)
      if ls; then touch out; fi
      PATH=. ls
      GIT_EXTERNAL_DIFF=./x git diff
      env LD_PRELOAD=./x ls
      ./ls
      ls() { touch out; }; ls
      printf -v PATH .; ls
      $PROGRAM
      cat $FILE
      ls "unclosed
      for i in 1 2; do cat a; cd src; done
      echo $API_TOKEN`;
    const spread = ['cat <<END\n$(touch out)\nEND', 'ls\ntouch out', 'echo `touch out`', 'echo ${x:=$(touch out)}'];
    expect(reins.other('ask', [...more, ...spread])).toEqual([]);
  });

  test('reading elsewhere asks, by whatever path', async () => {
    const reins = await gate({ files: { ...files, '../outside/notes': 'x' } });
    fs.symlinkSync(reins.outside, reins.path('link'));
    const elsewhere = lines`
      cat ../outside/notes
      cat link/notes
      cat link/../outside/notes
      cat l*/n*
      cat < link/notes
      cd link && cat notes
      ls ~
      cat "$HOME/x"
      git -C .. status
      rg foo ..`;
    expect(reins.other('ask', elsewhere)).toEqual([]);
    expect(reins.command('cat link/notes').reason).toContain(`${reins.outside}/notes is outside the workspace`);
  });

  test('a huge or deeply nested line asks', async () => {
    const reins = await gate();
    const nested = `${'echo $('.repeat(5000)}ls${')'.repeat(5000)}`;
    expect(reins.other('ask', [nested, `echo ${'a'.repeat(300_000)}`])).toEqual([]);
  });
});

describe('allow rules', () => {
  test('commands that are allowed one by one are allowed piped, and the card names the part that is not', async () => {
    const reins = await gate({ allow: ['Bash(npm test *)', 'Bash(tap-summary)'] });
    expect(reins.command('npm test 2>&1 | tap-summary | tail -5')).toMatchObject({ verdict: 'allow', by: 'rule' });
    const asked = reins.command('npm test | tap-summary && make deploy');
    expect(asked).toMatchObject({ verdict: 'ask', reason: '`make deploy` needs approval.' });
  });

  test.each([
    [
      'make test',
      ['make test', "make 'test'", 'timeout 9 make test', 'CI=1 make test'],
      ['make test x', 'X=1 make test'],
    ],
    [
      'make *',
      ['make', 'make a b', 'nice nohup make a', 'ls | xargs make'],
      ['makefoo', 'make > out', 'make; id -x > y'],
    ],
    ['make:*', ['make', 'make a'], ['makefoo', 'make $(rm x)', 'sudo make', './make']],
    ['make*', ['makefoo', 'make a'], ['cmake']],
    ['git * main', ['git merge main', 'git push origin main'], ['git merge dev']],
    ['npm run test:unit', ['npm run test:unit'], ['npm run test:e2e']],
    ['find *', ['find / -name x'], ['find . -delete', 'find . -exec rm {} +']],
    ['watch *', [], ['watch rm x']],
    ['make a > log && make b', ['make a > log && make b'], ['make a']],
  ])('Bash(%s)', async (pattern, covered, uncovered) => {
    const reins = await gate({ allow: [`Bash(${pattern})`] });
    expect([...reins.other('allow', covered), ...reins.other('ask', uncovered)]).toEqual([]);
  });

  test('a redirect is a write', async () => {
    const reins = await gate({ allow: ['Bash(make *)', 'Edit(./logs/**)'], deny: ['Edit(logs/keep)'] });
    const verdicts = ['logs/a', '/dev/null', 'a', 'logs/keep'].map((to) => reins.command(`make > ${to}`).verdict);
    expect(verdicts).toEqual(['allow', 'allow', 'ask', 'deny']);
  });

  test('PowerShell is never taken for Bash', async () => {
    const reins = await gate({ allow: ['Bash(npm test *)'], deny: ['Bash(Remove-Item *)'] });
    const verdict = (command) => reins.command(command, { shell: 'powershell', sandboxed: false }).verdict;
    expect(['ls', 'npm test; calc', 'npm test (calc)', 'ls; Remove-Item x'].map(verdict)).toEqual([
      'ask',
      'ask',
      'ask',
      'deny',
    ]);
    expect(verdict('npm test --watch')).toBe('allow');
  });
});

describe('deny and ask rules', () => {
  test.each(['default', 'acceptEdits', 'bypassPermissions'])(
    'find the command wherever it stands, in %s',
    async (mode) => {
      const reins = await gate({ mode, allow: ['Bash'], deny: ['Bash(rm *)', 'Bash(git push:*)'] });
      const hidden = lines`
      ls && rm x
      echo $(rm x)
      (cd src; rm x)
      X=1 rm x
      /bin/rm x
      \rm x
      'r'm x
      env -i rm x
      sudo -u me rm x
      timeout 5 nice rm x
      ls | xargs -n1 rm
      find . -exec rm {} +
      bash -lc 'ls; rm x'
      eval "rm x"
      f() { rm x; }; f
      git -C . push origin
      git {push,origin}`;
      expect(reins.other('deny', hidden)).toEqual([]);
      expect(reins.other('ask', ['$R x', 'git $VERB', 'bash -c "$X"'])).toEqual([]);
      expect(reins.other('allow', ['echo rm x', 'rmdir x', 'git commit -m "$X"'])).toEqual([]);
    },
  );

  test('deny beats ask beats allow, whatever the file', async () => {
    const reins = await gate({
      managed: { permissions: { allow: ['Bash(make a)', 'Bash(make b)', 'Bash(make c)'] } },
      project: { permissions: { ask: ['Bash(make a)', 'Bash(make b)', 'Bash(ls *)'] } },
      user: { permissions: { deny: ['Bash(make a)'] } },
    });
    const verdicts = ['make a', 'make b', 'make c', 'ls'].map((command) => reins.command(command).verdict);
    expect(verdicts).toEqual(['deny', 'ask', 'allow', 'ask']);
    expect(reins.command('make b').offers).toBeUndefined();
  });

  test('for paths hold in commands', async () => {
    const reins = await gate({ files, mode: 'acceptEdits', deny: ['Read(src/a.js)', 'Edit(README.md)'] });
    const naming = ['cat src/a.js', 'cd src && head *.js', 'cp src/a.js x', 'git show HEAD:src/a.js', 'rm README.md'];
    expect(reins.other('deny', [...naming, 'sed -i s/a/b/ README.md', 'mv README.md x'])).toEqual([]);
    expect(reins.command('grep -r a .', { sandboxed: false })).toMatchObject({ verdict: 'ask', by: 'rule' });
  });
});

describe('a card', () => {
  test.each([
    ['rm -rf build', 'Deletes folders'],
    ['git push origin main', 'off this machine'],
    ['git push -f', 'remote history'],
    ['git reset --hard', 'Discards'],
    ['git restore --staged --worktree .', 'Discards'],
    ['cd pkg && npm publish', 'Publishes'],
    ['echo x > .git/hooks/pre-commit', 'is protected'],
  ])('flags %s', async (command, warning) => {
    expect((await gate()).command(command).warnings.join()).toContain(warning);
  });

  test.each([
    ['npm test -- --watch', ['Bash(npm test *)']],
    ['npm run build && git commit -m "x y"', ['Bash(npm run build *)', 'Bash(git commit *)']],
    ['python3 -m pytest -x', ['Bash(python3 -m pytest *)']],
    ['python3 x.py', ['Bash(python3 x.py)']],
    ['uv run python x.py', ['Bash(uv run python x.py)']],
    ['rm -rf build', ['Bash(rm -rf build)']],
    ['git push origin main', ['Bash(git push origin main)']],
    ['git reset HEAD~1', ['Bash(git reset HEAD~1)']],
    ['X=1 make a', ['Bash(X=1 make a)']],
    ['rm *.log', undefined],
    ['make a > log', undefined],
  ])('offers for %s the narrow rule that then allows it', async (command, rules) => {
    expect(offered((await gate()).command(command))).toEqual(rules);
    if (rules) expect((await gate({ allow: rules })).command(command).verdict).toBe('allow');
  });
});

describe('leaving the sandbox', () => {
  test('is an approval of its own', async () => {
    const reins = await gate({ mode: 'acceptEdits', allow: ['Bash', 'Bash(git fetch *)'] });
    expect(reins.other('ask', ['git fetch', 'ls'], OUTSIDE)).toEqual([]);
    const { reason, offers } = reins.command('git fetch origin | tail -1', OUTSIDE);
    expect(reason).toContain('outside the sandbox. It needs the network.');
    expect(offers.map(({ grant }) => grant)).toEqual(
      ['conversation', 'always'].map((scope) => ({ scope, kind: 'outside', values: ['Bash(git fetch *)'] })),
    );
  });

  test('a saved rule takes no other command along', async () => {
    const reins = await gate({ allow: ['Bash'], user: { sandbox: { allowOutside: ['Bash(git fetch *)'] } } });
    expect(reins.other('allow', ['git fetch origin && git log -1'], OUTSIDE)).toEqual([]);
    const along = ['git fetch && make', 'git fetch > ~/x', 'git fetch --upload-pack=./x .', 'git fetch $(make)'];
    expect(reins.other('ask', along, OUTSIDE)).toEqual([]);
  });

  test('an excluded command needs only an ordinary rule', async () => {
    const reins = await gate({ allow: ['Bash(bazel build *)'], user: { sandbox: { excludedCommands: ['bazel'] } } });
    const { policy } = reins.session.safety;
    const commands = ['bazel build | tail', 'bazel build && make', 'make'];
    expect(commands.map((command) => policy.excluded(command))).toEqual([true, false, false]);
    expect(['bazel build x', 'bazel run x'].map((each) => reins.command(each, OUTSIDE).verdict)).toEqual([
      'allow',
      'ask',
    ]);
  });
});

test('the shell is told what a line destroys, and whether it can run beside others', async () => {
  const reins = await gate({ files });
  const reading = (command) => reins.session.safety.policy.read(command, reins.root);
  expect(reading('cd src && rm *.js > ../log').destroys).toEqual(
    ['src/a.js', 'src/b.js', 'log'].map((name) => reins.path(name)),
  );
  expect(reading('timeout 5 git status')).toEqual({ commands: [['git', 'status']], readOnly: true, destroys: [] });
  expect(['cd src', 'sleep 1 &', 'touch x'].map((each) => reading(each).readOnly)).toEqual([false, false, false]);
});
