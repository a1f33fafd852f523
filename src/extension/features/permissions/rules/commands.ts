// Matching `Bash(…)` rules to the parts of a line, and writing the rule that would allow a part.
import { essence, hazardsOf } from '../command/hazards';
import type { Part } from '../command/line';
import { SUPPLIED } from '../command/words';
import { doesMoreThanItSays, programOf } from '../command/wrappers';
import type { Rule } from './rule';
import { matchesWildcard } from './wildcard';

const MAX_OFFERED_LENGTH = 300;

function patternOf({ target }: Rule): string | undefined {
  return target.kind === 'command' ? target.pattern : undefined;
}

/** The rule that spells out exactly this text. */
export function exactRule(rules: Rule[], text: string): Rule | undefined {
  return rules.find((rule) => patternOf(rule) === text.trim() && !text.includes('*'));
}

export function ruleForText(rules: Rule[], texts: string[]): Rule | undefined {
  return rules.find((rule) => {
    const pattern = patternOf(rule);
    return pattern !== undefined && texts.some((text) => matchesWildcard(pattern, text));
  });
}

function written({ assignments, words }: Part): string {
  return [...assignments, ...words.map(({ raw }) => raw)].join(' ');
}

export function allowanceFor(part: Part, rules: Rule[]): Rule | undefined {
  const { words, assignments, source } = part;
  const exact = exactRule(rules, source) ?? exactRule(rules, written(part));
  if (exact || !words.length || doesMoreThanItSays(words)) return exact;
  const texts = [written(part)];
  // Without its quotes, a word with a space in it could pass for two.
  const splitsCleanly = words.every(({ plain, text }) => plain && /^\S+$/.test(text));
  if (splitsCleanly) texts.push([...assignments, ...words.map(({ text }) => text)].join(' '));
  return ruleForText(rules, texts);
}

/** A restriction looks past variables, quotes, the program's folder and git's own options. */
export function restrictionFor(part: Part, rules: Rule[]): Rule | undefined {
  if (!rules.length) return undefined;
  const words = part.words.filter((word) => word !== SUPPLIED);
  const forms = [
    words.map(({ raw }) => raw),
    words.map(({ text }) => text),
    [programOf(words), ...words.slice(1).flatMap(({ values, text }) => values ?? text)],
    essence(part),
  ];
  return ruleForText(rules, [part.source, ...forms.map((form) => form.join(' '))]);
}

/** The restriction that the part would meet if its variables held the right words. */
export function possibleRestriction(part: Part, rules: Rule[]): Rule | undefined {
  const unknown = part.words.findIndex(({ values }) => !values);
  if (unknown < 1) return undefined;
  const known = `${essence({ ...part, words: part.words.slice(0, unknown) })
    .join(' ')
    .trim()} `;
  return rules.find((rule) => patternOf(rule)?.split('*')[0]?.startsWith(known));
}

/** Programs whose first argument says what they do, with how many words name a task. */
const TASK_WORDS: [RegExp, number][] = [
  [
    /^((npm|pnpm|yarn|bun) run|(uv|poetry|pipenv) run|(bundle|pnpm) exec|python3? -m|(docker|podman) compose|gh \S+) /,
    3,
  ],
  [
    /^(npm|pnpm|yarn|bun|npx|git|cargo|go|make|just|pip3?|uv|poetry|bundle|dotnet|docker|podman|(\.\/)?(mvnw?|gradlew?)) /,
    2,
  ],
  [/^(pytest|jest|vitest|tsc|eslint|prettier|ruff|black|mypy|rspec|gofmt|mkdir|touch) /, 1],
];

/** Words after which anything at all can be run. */
const OPEN_ENDED = /^(exec|dlx|x|run|config|api|submodule|rebase|bisect|node|python3?|(ba|z)?sh|tsx|ts-node|env)$/;

/** The pattern to offer: the task with any arguments where that is safe, and else the command as it stands. */
export function patternToOffer(part: Part): string | undefined {
  const { words, assignments, source } = part;
  const text = `${words.map(({ raw }) => raw).join(' ')} `;
  const length = TASK_WORDS.find(([form]) => form.test(text))?.[1] ?? 0;
  const task = words.slice(0, length).map(({ raw }) => raw);
  const last = task.at(-1) ?? '';
  const isTask = task.length === length && /^\w[\w:.@/-]*$/.test(last) && !OPEN_ENDED.test(last);
  const widens = isTask && !assignments.length && !doesMoreThanItSays(words) && !hazardsOf(part).length;
  // Their other forms are hazards, and a rule with a wildcard would cover those.
  if (widens && !/^git (reset|clean|branch|stash|checkout|restore|reflog|gc) |publish/.test(text)) {
    return `${task.join(' ')} *`;
  }
  const exact = words.length && !words.includes(SUPPLIED) ? written(part) : source;
  const isFixed = words.every(({ values }) => values) && !/[*\n]/.test(exact);
  return isFixed && exact.length <= MAX_OFFERED_LENGTH ? exact : undefined;
}
