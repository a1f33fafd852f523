import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { gate, lines } from './support.mjs';

const READERS = lines`
  ls
  cat a
  echo a
  printf a
  sort a
  uniq a
  head a
  grep a a
  sed p a
  find .
  test -f a
  git status
  git log
  git branch
  git tag
  cd sub`;

const WRITERS = ['touch new', 'rm a', 'tee new', 'cp a new'];

/** Each makes some reader write. `*` expands to files whose names are options. */
const ARGUMENTS = lines`
  a
  new
  -o new
  -uonew
  --output=new
  --out=new
  -i
  -ni
  --in-place
  -e 'w new'
  -e 's/a/b/w new'
  -delete
  -fprint new
  -exec touch new \;
  -v x
  *
  {-o,new}
  $'\x2do' new
  "$x"
  $x
  > new
  >| a
  1<> new
  2>&1
  >& new
  > /dev/null
  3< a > /dev/fd/3
  1< a > /dev/stdout`;

const FORMS = [
  (a, b) => `${a}; ${b}`,
  (a, b) => `${a} && ${b}`,
  (a, b) => `${a} || ${b}`,
  (a, b) => `${a} | ${b}`,
  (a, b) => `${a}\n${b}`,
  (a, b) => `${a} # ${b}`,
  (a, b) => `${a} \\\n${b}`,
  (a, b) => `( ${a} ); { ${b}; }`,
  (a, b) => `if ${a}; then ${b}; fi`,
  (a, b) => `echo "$( ${a} )" '$(${b.replaceAll("'", '')})'`,
  (a) => `echo \`${a}\``,
  (a) => `cat <( ${a} )`,
  (a) => `cat <<END\n$( ${a} )\nEND\ntrue`,
  (a) => `cat <<'END'\n$( ${a} )\nEND\ntrue`,
  (a) => `cat <<< "$( ${a} )"`,
  (a) => `echo \${y:-$( ${a} )}`,
  (a) => `for x in -onew; do ${a}; done`,
  (a) => `x='-o new'; ${a}`,
  (a) => `x='y[$(touch new)]'; echo $((x)); ${a}`,
  (a) => `case $( ${a} ) in *) true;; esac`,
  (a) => `timeout 5 ${a}`,
  (a) => `env ${a}`,
  (a) => `echo -o new | xargs ${a}`,
];

const simple = fc
  .tuple(
    fc.oneof(
      { arbitrary: fc.constantFrom(...READERS), weight: 9 },
      { arbitrary: fc.constantFrom(...WRITERS), weight: 1 },
    ),
    fc.array(fc.constantFrom(...ARGUMENTS), { maxLength: 2 }),
  )
  .map(([command, args]) => [command, ...args].join(' '));
const compound = (part) => fc.tuple(fc.constantFrom(...FORMS), part, part).map(([form, a, b]) => form(a, b));

function stateOf(root) {
  return fs.readdirSync(root, { recursive: true }).map((name) => {
    const stats = fs.lstatSync(join(root, name));
    return stats.isFile() ? `${name} ${stats.size} ${stats.mtimeMs}` : name;
  });
}

test('no compound command that is judged read-only changes a file', async () => {
  const reins = await gate({ mode: 'plan', files: { a: 'b\na\n', '-onew': '', '-delete': '', 'sub/a': 'a\n' } });
  const options = { cwd: reins.root, env: { ...reins.env, GIT_OPTIONAL_LOCKS: '0' }, stdio: 'ignore', timeout: 5000 };
  const setUp = 'git init --template= && git add . && git -c user.name=a -c user.email=a@a.test commit -m a';
  execFileSync('bash', ['-c', setUp], options);
  const before = stateOf(reins.root);
  let ran = 0;
  fc.assert(
    fc.property(fc.oneof(simple, compound(simple), compound(compound(simple))), (command) => {
      if (reins.command(command, { sandboxed: false }).verdict !== 'allow') return;
      ran++;
      spawnSync('bash', ['-c', command], options);
      expect(stateOf(reins.root)).toEqual(before);
    }),
    { seed: Number(process.env.SEED ?? 3), numRuns: Number(process.env.RUNS ?? 800), endOnFailure: true },
  );
  expect(ran).toBeGreaterThan(100);

  spawnSync('bash', ['-c', 'sort -onew a'], options);
  expect(stateOf(reins.root)).not.toEqual(before);
}, 300_000);
