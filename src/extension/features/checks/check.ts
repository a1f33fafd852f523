/** In the order in which they run: the quick ones first. */
export const KINDS = ['lint', 'types', 'test'] as const;
export type Kind = (typeof KINDS)[number];

export interface Runnable {
  command: string;
  /** Absolute. */
  folder: string;
  timeoutMs?: number;
}

export interface Check extends Runnable {
  /** `found` waits for the person to confirm it. `named` is from the command line, and is what the task is for. */
  standing: 'found' | 'confirmed' | 'named';
  required: boolean;
}

const LAUNCHER =
  /^(?:(?:CI|NO_COLOR|FORCE_COLOR)=\S+ |timeout \d+[sm]? |npx |bunx |(?:pnpm|npm) exec |(?:uv|poetry) run |(?:\S+\/)?python[\d.]* -m |\S*(?:venv\/bin|node_modules\/\.bin)\/)+/;
/** They change how much is reported, and not what is checked. */
const VERBOSITY = / (?:-q+|-B|--quiet|--verbose|--silent|--batch-mode|--no-fail-fast|--tb=\w+|--no-color)(?= |$)/g;
const SHORT_VERBOSE = / -v+(?= |$)/g;
/** For npm, Make, Maven, Jest and most others, `-v` prints the version, checks nothing and succeeds. */
const TAKES_V_FOR_VERBOSE = /^(?:go|cargo|dotnet|pytest|unittest|tox|ctest|mypy|ruff|flake8|pylint|golangci-lint) /;

/** One spelling for the ways to write the same check. */
function plainForm(command: string): string {
  const bare = command.trim().replaceAll(/\s+/g, ' ').replace(LAUNCHER, '');
  return (TAKES_V_FOR_VERBOSE.test(bare) ? bare.replaceAll(SHORT_VERBOSE, '') : bare)
    .replaceAll(VERBOSITY, '')
    .replace(/^(npm|pnpm|yarn) run /, '$1 ')
    .replace(/^npm t$/, 'npm test')
    .replace(/^\.\/mvnw /, 'mvn ');
}

export function keyOf({ command, folder }: Runnable): string {
  return `${folder}\n${plainForm(command)}`;
}

const TASK = String.raw`(?:npm|pnpm|yarn|bun|make|mvn|\./gradlew|gradle|cargo|go|dotnet|deno|just)(?: (?:run|clean|-\S+(?: [^-\s]\S*)?))*`;
const named = (tasks: string, programs: string) => new RegExp(`^(?:${TASK} (?:${tasks})(?::\\S+)?|${programs})(?: |$)`);
const PROGRAMS: Record<Kind, RegExp> = {
  lint: named('lint|vet|clippy', 'eslint|oxlint|ruff check|flake8|pylint|golangci-lint run|biome (?:check|lint)'),
  types: named('type-?check|check-types|types|tsc', 'tsc|mypy|pyright|cargo check'),
  test: named(
    'tests?|verify|check',
    String.raw`pytest|unittest|tox|jest|vitest|mocha|(?:bundle exec )?rspec|ctest|playwright test|node(?: -\S+)* --test`,
  ),
};
const CHECKS_NOTHING =
  / (?:--version|-v|--help|-h|--init|--list\w*|-list|--collect-only|--co|--no-run|--dry-run|--if-present|-DskipTests\S*|-Dmaven\.test\.skip\S*)(?: |$)|^make.* -n\b/;

/** Undefined for a command that is not known to check anything. */
export function kindOf(command: string): Kind | undefined {
  const plain = plainForm(command);
  if (CHECKS_NOTHING.test(plain)) return undefined;
  return KINDS.find((kind) => PROGRAMS[kind].test(plain));
}
