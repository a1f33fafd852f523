// Finds a package's own checks from its manifests. It runs nothing.
import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname, join, relative, sep } from 'node:path';
import { isInside } from '../../core/paths';
import { KINDS, type Kind, type Runnable } from './check';
import { shellWord } from './shell-word';

/** Empty for a file that is missing. */
export type ReadText = (path: string) => string;

interface Place {
  folder: string;
  /** This folder and those above it, up to the root. */
  upward: string[];
  read: ReadText;
  has: (name: string) => boolean;
  text: (name: string) => string;
}

type Offer = Partial<Record<Kind, string | Runnable | false>>;

const SCRIPTS: Record<Kind, string[]> = {
  lint: ['lint'],
  types: ['typecheck', 'type-check', 'check-types', 'check:types'],
  test: ['test', 'test:ci', 'test:run', 'test:unit'],
};
const LOCKS = { 'pnpm-lock.yaml': 'pnpm', 'pnpm-workspace.yaml': 'pnpm', 'yarn.lock': 'yarn', 'bun.lock': 'bun' };
/** It never ends, rewrites the sources, or is npm's placeholder. */
const UNFIT =
  /--watch(?:All)?(?![\w-]|[= ]false)|\b(?:nodemon|vitest (?:watch|dev|--ui)|cypress open)\b|\b(?:tsc|vitest|mocha|ava)\b[^&|;]* -w\b|--(?:fix|write)(?![\w-])|no test specified/;
/** These watch unless they are told not to. */
const WATCHERS: [RegExp, string][] = [
  [/\b(?:react-scripts|craco) test(?!.*--watchAll)[^&|;]*$/, '--watchAll=false'],
  [/\bng test(?!.*watch)[^&|;]*$/, '--watch=false'],
];

export function manifestIn(text: string): { scripts?: Record<string, unknown>; packageManager?: unknown } {
  try {
    return Object(JSON.parse(text));
  } catch {
    return {};
  }
}

/** A script, with those that it runs. */
export function scriptText(scripts: Record<string, unknown> | undefined, name: string): string {
  const names = new Set([name]);
  const texts: string[] = [];
  for (const each of names) {
    const text = scripts?.[each];
    if (typeof text !== 'string') continue;
    texts.push(text);
    for (const [, inner = ''] of text.matchAll(/\b(?:npm|pnpm|yarn|bun)(?: run)? ([\w:-]+)/g)) names.add(inner);
  }
  return texts.join('\n');
}

function npm({ upward, read, text }: Place): Offer {
  const { scripts } = manifestIn(text('package.json'));
  if (!scripts) return {};
  const [manager = 'npm'] = upward.flatMap(
    (folder) =>
      /^(npm|pnpm|yarn|bun)@/.exec(String(manifestIn(read(join(folder, 'package.json'))).packageManager))?.[1] ??
      Object.entries(LOCKS).flatMap(([lock, name]) => (existsSync(join(folder, lock)) ? name : [])),
  );
  const commandFor = (kind: Kind) => {
    const name = SCRIPTS[kind].find((each) => scriptText(scripts, each) && !UNFIT.test(scriptText(scripts, each)));
    if (!name) return false;
    const flag = WATCHERS.find(([pattern]) => pattern.test(String(scripts[name])))?.[1];
    const run = name === 'test' && manager !== 'bun' ? 'test' : `run ${name}`;
    return [manager, run, flag && manager === 'npm' && '--', flag].filter(Boolean).join(' ');
  };
  return { lint: commandFor('lint'), types: commandFor('types'), test: commandFor('test') };
}

function holdsPythonTests(folder: string): boolean {
  try {
    return readdirSync(folder).some((name) => /^(test_.*|.*_test|conftest)\.py$/.test(name));
  } catch {
    return false;
  }
}

function python({ folder, upward, has, text }: Place): Offer {
  const config = ['pyproject.toml', 'setup.cfg', 'tox.ini'].map(text).join('\n');
  const isPackage = upward.length === 1 || ['pyproject.toml', 'setup.py', 'requirements.txt'].some(has);
  const above = (name: string) => upward.map((each) => join(each, name)).find(existsSync);
  const run = (module: string) => {
    if (above('uv.lock')) return `uv run ${module}`;
    if (above('poetry.lock')) return `poetry run ${module}`;
    const [own] = ['.venv/bin/python', 'venv/bin/python', '.venv/Scripts/python.exe'].flatMap((at) => above(at) ?? []);
    const system = process.platform === 'win32' ? 'python' : 'python3';
    return `${own ? relative(folder, own).replaceAll(sep, '/') : system} -m ${module}`;
  };
  const hasTests = isPackage && ['.', 'tests', 'test'].some((name) => holdsPythonTests(join(folder, name)));
  return {
    lint: (has('ruff.toml') || has('.ruff.toml') || /^\[tool\.ruff/m.test(config)) && run('ruff check'),
    types: (has('mypy.ini') || /^\[(tool\.)?mypy/m.test(config)) && run('mypy .'),
    test: (has('pytest.ini') || /^\[(tool[.:])?pytest/m.test(config) || hasTests) && run('pytest -q'),
  };
}

function go({ has }: Place): Offer {
  return has('go.mod') ? { lint: 'go vet ./...', test: 'go test ./...' } : {};
}

function cargo({ has, text }: Place): Offer {
  if (!has('Cargo.toml')) return {};
  const lints = has('clippy.toml') || /lints\.clippy\]/.test(text('Cargo.toml'));
  // Otherwise the first target that fails hides the failures of the rest.
  return { lint: lints && 'cargo clippy', test: 'cargo test --no-fail-fast' };
}

/** A module is built from the top, which knows the modules that it needs. */
function maven({ folder, upward, read, has }: Place): Offer {
  if (!has('pom.xml')) return {};
  const top = upward.findLast((each) => read(join(each, 'pom.xml')).includes('<module>')) ?? folder;
  const module = top === folder ? '' : ` -pl ${shellWord(relative(top, folder))} -am`;
  return { test: { command: `${existsSync(join(top, 'mvnw')) ? './mvnw' : 'mvn'} -B -q test${module}`, folder: top } };
}

function make({ text }: Place): Offer {
  const rules = ['GNUmakefile', 'makefile', 'Makefile'].map(text).find(Boolean) ?? '';
  const targets = [...rules.matchAll(/^([\w -]+):(?!:?=)/gm)].flatMap(([, names = '']) => names.split(' '));
  const first = (...names: string[]) => names.filter((name) => targets.includes(name)).map((name) => `make ${name}`)[0];
  return { lint: first('lint'), types: first('typecheck', 'type-check'), test: first('test', 'tests', 'check') };
}

const TOOLS = [npm, python, go, cargo, maven, make];

interface Found extends Runnable {
  kind: Kind;
  tool: (place: Place) => Offer;
}

/** The checks of the packages that hold these paths. A package that lacks a kind of check takes its workspace's. */
export function discover(paths: string[], roots: readonly string[], read: ReadText): Runnable[] {
  const known = new Map<string, Found[]>();
  function checksOf(upward: string[]): Found[] {
    const [folder] = upward;
    if (!folder) return [];
    const cached = known.get(folder);
    if (cached) return cached;
    const has = (name: string) => existsSync(join(folder, name));
    const place = { folder, upward, read, has, text: (name: string) => read(join(folder, name)) };
    const offered = TOOLS.flatMap((tool) => {
      const offer = tool(place);
      return KINDS.flatMap((kind): Found | [] => {
        const check = offer[kind];
        return check ? { kind, tool, ...(typeof check === 'string' ? { command: check, folder } : check) } : [];
      });
    });
    // A Makefile beside a manifest mostly wraps the same commands.
    const own = offered.filter((each) => each.tool !== make || offered.find(({ kind }) => kind === each.kind) === each);
    const inherited = checksOf(upward.slice(1)).filter(
      (each) =>
        !own.length || (own.some(({ tool }) => tool === each.tool) && !own.some(({ kind }) => kind === each.kind)),
    );
    known.set(folder, [...own, ...inherited]);
    return [...own, ...inherited];
  }
  const folders = new Set(paths.map((path) => (roots.includes(path) ? path : dirname(path))));
  const all = new Set([...folders].flatMap((folder) => checksOf(upwardFrom(folder, roots))));
  return KINDS.flatMap((kind) => [...all].filter((each) => each.kind === kind)).map(({ command, folder }) => ({
    command,
    folder,
  }));
}

/** A manifest among a project's fixtures or vendored code is not one of its packages. */
function upwardFrom(folder: string, roots: readonly string[]): string[] {
  const root = roots.find((each) => isInside(folder, each));
  if (!root) return [];
  const upward = [folder];
  for (let at = folder; at !== root && at !== dirname(at);) upward.push((at = dirname(at)));
  const isForeign = (each: string) => each !== root && /^(_*fixtures_*|testdata|vendor)$/.test(basename(each));
  return upward.slice(upward.findLastIndex(isForeign) + 1);
}
