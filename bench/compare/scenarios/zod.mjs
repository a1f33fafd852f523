// A job in a real project: the sources and tests that zod publishes, at the version in package.json, with the real
// compiler and test runner. Three faults are planted, and then a helper is renamed, which breaks its callers.
import fs from 'node:fs';
import { join, relative } from 'node:path';
import { root } from '../../../scripts/lib/run.mjs';
import { sum } from '../stats.mjs';
import { oneEach, search, shell } from './calls.mjs';
import { billMetrics } from './metrics.mjs';

const MODULES = fs.realpathSync(join(root, 'node_modules'));
const REPORT = 'node_modules/report.json';
/** Tests that need packages which are not installed here, that measure the machine, or that change global state. */
const LEFT_OUT =
  /from "(@seriousme|@web-std|esbuild|recheck|node:v8|zod\/v3)|\bconfig\(|globalConfig|z\.setErrorMap|\.prototype\.\w+ =|globalRegistry|performance\.now|Date\.now\(\) -/;

const [UTIL, ERRORS, ENGLISH] = ['core/util.ts', 'core/errors.ts', 'locales/en.ts'].map((name) => `src/v4/${name}`);
const FAULTS = [
  {
    file: ENGLISH,
    right: '`Too small: expected ${issue.origin} to have',
    wrong: '`Too short: expected ${issue.origin} to have',
  },
  { file: UTIL, right: 'const tolerance = 4 * Number.EPSILON', wrong: 'const tolerance = 0.5 * Number.EPSILON' },
  { file: ERRORS, right: 'if (segs.length) segs.push(".");', wrong: 'if (segs.length > 1) segs.push(".");' },
];

const SET_UP = {
  '.gitignore': 'node_modules/\n',
  'tsconfig.json': JSON.stringify({
    compilerOptions: {
      strict: true,
      noEmit: true,
      skipLibCheck: true,
      target: 'es2022',
      module: 'nodenext',
      types: [],
    },
    include: ['src'],
    exclude: ['**/tests'],
  }),
  'vitest.config.mjs': `export default ${JSON.stringify({
    ssr: { resolve: { conditions: ['@zod/source'] } },
    test: { pool: 'threads', isolate: false, testTimeout: 60_000, reporters: ['default', 'json'], outputFile: REPORT },
  })};\n`,
};

function sources() {
  const zod = join(MODULES, 'zod');
  const files = {};
  for (const name of fs.readdirSync(join(zod, 'src'), { recursive: true }).filter((each) => each.endsWith('.ts'))) {
    const text = fs.readFileSync(join(zod, 'src', name), 'utf8');
    const isTest = /\b(tests|benchmarks)\//.test(name);
    if (!isTest || (name.startsWith('v4/classic/') && !LEFT_OUT.test(text))) files[`src/${name}`] = text;
  }
  for (const { file, right, wrong } of FAULTS) files[file] = files[file].replace(right, () => wrong);
  const { name, version, type, exports } = JSON.parse(fs.readFileSync(join(zod, 'package.json'), 'utf8'));
  const scripts = { test: 'vitest run', typecheck: 'tsc' };
  return { ...files, ...SET_UP, 'package.json': JSON.stringify({ name, version, type, scripts, exports }, null, 2) };
}

export function zod({ cwd }) {
  const files = sources();
  fs.mkdirSync(join(cwd, 'node_modules'), { recursive: true });
  for (const name of ['.bin', 'vitest']) fs.symlinkSync(join(MODULES, name), join(cwd, 'node_modules', name));

  const textOf = (file) => fs.readFileSync(join(cwd, file), 'utf8');
  const read = (file, expect, tag = 'read') => ({ op: 'read', args: { path: join(cwd, file) }, expect, tag });
  const find = (pattern, file) => ({ ...search(pattern, join(cwd, 'src'), [file]), tag: 'search' });
  const git = (command, expect) => ({ ...shell(`git ${command}`, [expect]), tag: 'git' });
  const edit = (file, oldText, newText) => ({
    op: 'edit',
    args: { path: join(cwd, file), oldText, newText },
    verify: () => textOf(file).includes(newText),
    tag: 'edit',
  });
  const mend = ({ file, wrong, right }) => edit(file, wrong, right);

  /** `failures` is filled from the runner's own report. How many of them the model gets is measured, not required. */
  function test(passes, only = '') {
    const call = {
      ...shell(`npm test${only && ` -- ${only}`}`, [/\S/]),
      tag: 'test',
      verdict: /Tests .*\d+ (failed|passed)/,
    };
    call.verify = () => {
      const { success, testResults } = JSON.parse(textOf(REPORT));
      call.failures ??= testResults.flatMap(({ name, assertionResults }) =>
        assertionResults.flatMap(({ status, title, failureMessages: [why] }) =>
          status === 'failed' ? [[relative(cwd, name), title, why.split('\n')[0]]] : [],
        ),
      );
      return success === passes && (passes || call.failures.length > 0);
    };
    return call;
  }

  const callers = Object.entries(files).flatMap(([file, text]) =>
    text
      .split('\n')
      .flatMap((line, at) =>
        line.includes('util.joinValues(') && /^src.v4.(?!.*tests)/.test(file) ? [[`${file}(${at + 1},`]] : [],
      ),
  );
  const compile = (failures) => ({
    ...shell('npm run typecheck', [failures.length ? 'error TS' : 'tsc']),
    tag: 'compile',
    failures,
  });

  const calls = [
    git('log --oneline', 'fixture'),
    read('package.json', ['vitest run']),
    test(false),
    find('Too short', 'en.ts'),
    read(ENGLISH, ['Too short']),
    mend(FAULTS[0]),
    test(false),
    read('src/v4/classic/tests/number.test.ts', ['multipleOf']),
    find('not_multiple_of', '.ts'),
    read('src/v4/core/checks.ts', ['floatSafeRemainder']),
    find('floatSafeRemainder', 'util.ts'),
    read(UTIL, ['const tolerance']),
    mend(FAULTS[1]),
    test(true, 'number.test'),
    test(false, 'error'),
    read('src/v4/classic/tests/error-utils.test.ts', ['toDotPath']),
    find('toDotPath', 'errors.ts'),
    read(ERRORS, ['function toDotPath']),
    mend(FAULTS[2]),
    test(true, 'error'),
    compile([]),
    read(UTIL, [], 'reread'),
    edit(UTIL, 'export function joinValues<', 'export function listValues<'),
    compile(callers),
    find('joinValues', 'locales'),
    read(ENGLISH, [], 'reread'),
    {
      ...shell(`grep -rl joinValues src | xargs sed -i s/joinValues/listValues/ && echo renamed`, ['renamed']),
      tag: 'edit',
    },
    compile([]),
    test(true),
    git('diff --stat', 'files changed'),
    git('diff src/v4/core', 'listValues'),
  ];

  return {
    files,
    turns: oneEach(calls),
    metrics(session) {
      const made = calls.map((call, at) => ({ ...call, result: session.rounds[at].results[0] }));
      const tagged = (tag) => made.filter((call) => call.tag === tag);
      const all = (tag) => sum(tagged(tag).map(({ failures }) => failures.length));
      const shown = (tag, depth) =>
        sum(
          tagged(tag).map(
            ({ failures, result }) =>
              failures.filter((parts) => parts.slice(0, depth).every((part) => result.includes(part))).length,
          ),
        );
      const bytes = (tag) => sum(tagged(tag).map(({ result }) => Buffer.byteLength(result)));
      return {
        ...billMetrics(session),
        testVerdictsShownOf6: tagged('test').filter(({ result, verdict }) => verdict.test(result)).length,
        failedTests: all('test'),
        failedTestsNamed: shown('test', 2),
        failedTestsWithTheirError: shown('test'),
        compilerErrors: all('compile'),
        compilerErrorsShown: shown('compile'),
        ...Object.fromEntries([...new Set(calls.map(({ tag }) => tag))].map((tag) => [`${tag}Bytes`, bytes(tag)])),
      };
    },
  };
}
