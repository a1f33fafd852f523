// Programs that run another command.
import { SUPPLIED, type Word } from './words';

/** These change nothing that matters to a rule, as long as what precedes the command has this form. */
const TRANSPARENT = new Map(
  Object.entries({
    builtin: /^/,
    command: /^(-- )?/,
    env: /^/,
    nice: /^(-n ?-?\d+ |-\d+ )?/,
    noglob: /^/,
    nohup: /^/,
    stdbuf: /^(-[ioe] ?\w+ )+/,
    time: /^(-p )?/,
    timeout: /^((-[sk] ?|--signal=|--kill-after=)[\w.]+ |--foreground |--preserve-status )*[\d.]+[smhd]? /,
    xargs: /^/,
  }),
);

/** For each launcher, the options that take a value, and how many operands stand before the command. */
const LAUNCHERS = new Map<string, [RegExp, number]>(
  Object.entries({
    builtin: [/^$/, 0],
    busybox: [/^$/, 0],
    command: [/^$/, 0],
    doas: [/^-[uC]$/, 0],
    env: [/^(-[uC]|--unset|--chdir)$/, 0],
    exec: [/^-a$/, 0],
    flock: [/^(-[wE]|--timeout)$/, 1],
    ionice: [/^-[cn]$/, 0],
    nice: [/^(-n|--adjustment)$/, 0],
    nohup: [/^$/, 0],
    setsid: [/^$/, 0],
    stdbuf: [/^-[ioe]$/, 0],
    sudo: [/^(-[ugCDhpRT]|--user|--group)$/, 0],
    time: [/^(-[fo]|--format|--output)$/, 0],
    timeout: [/^(-[sk]|--signal|--kill-after)$/, 1],
    watch: [/^(-n|--interval)$/, 0],
    xargs: [/^(-[adEILnPs]|--max-args|--max-procs|--delimiter|--arg-file)$/, 0],
  }),
);

export function programOf([name]: Word[]): string {
  return name?.text.replace(/^.*[/\\]/, '').replace(/\.exe$/i, '') ?? '';
}

/** Takes off transparent wrappers. `env` may bring assignments with it. */
export function unwrap(words: Word[], assignments: string[] = []): { words: Word[]; assignments: string[] } {
  const [name, ...args] = words;
  const form = name?.plain ? TRANSPARENT.get(name.text) : undefined;
  const head = args.slice(0, 8).map(({ text, plain }) => (plain && /^\S+$/.test(text) ? `${text} ` : '? '));
  const options = form?.exec(head.join(''))?.[0];
  if (options === undefined) return { words, assignments };
  const rest = args.slice(options.split(' ').length - 1);
  const start = name?.text === 'env' ? rest.findIndex(({ raw }) => !/^\w+=/.test(raw)) : 0;
  const command = rest[start];
  const added = rest.slice(0, start);
  if (!command || command.text.startsWith('-') || added.some(({ plain }) => !plain)) return { words, assignments };
  return unwrap(
    [...rest.slice(start), ...(name?.text === 'xargs' ? [SUPPLIED] : [])],
    [...assignments, ...added.map(({ raw }) => raw)],
  );
}

/** The commands that these words start, and the shell source that they hand on. */
export function launched(words: Word[]): { commands: Word[][]; script?: Word[] } {
  const program = programOf(words);
  const args = words.slice(1);
  if (program === 'find') return { commands: findActions(args) };
  if (program === 'eval') return { commands: [], script: args };
  if (program === 'trap') return { commands: [], script: args.slice(0, 1) };
  if (/^((ba|da|z|k)?sh|su|flock|env)$/.test(program)) {
    const option = program === 'env' ? /^(-S|--split-string)$/ : /^(-[a-z]*c[a-z]*|--command)$/;
    const at = args.slice(0, program.endsWith('sh') ? 6 : 2).findIndex(({ text }) => option.test(text));
    const script = args.slice(at + 1).find(({ text }) => !text.startsWith('-'));
    if (at >= 0 && script) return { commands: [], script: [script] };
  }
  const launcher = LAUNCHERS.get(program);
  if (!launcher || (program === 'command' && /^-[vV]$/.test(args[0]?.text ?? ''))) return { commands: [] };
  const [valued, operands] = launcher;
  let at = 0;
  for (let word; (word = args[at]) && /^(-|\w+=)/.test(word.text);) at += valued.test(word.text) ? 2 : 1;
  const command = args.slice(at + operands);
  if (!command.length) return { commands: [] };
  if (program === 'watch') return { commands: [], script: command };
  return { commands: [program === 'xargs' ? [...command, SUPPLIED] : command] };
}

function findActions(args: Word[]): Word[][] {
  const commands: Word[][] = [];
  let open: Word[] | undefined;
  for (const word of args) {
    if (!open && /^-(exec|ok)(dir)?$/.test(word.text)) commands.push((open = []));
    else if (word.text === ';' || word.text === '+') open = undefined;
    else open?.push(word.text === '{}' ? SUPPLIED : word);
  }
  return commands.filter((command) => command.length);
}

/** Whether a rule with a wildcard would allow more here than it seems to. */
export function doesMoreThanItSays(words: Word[]): boolean {
  const program = programOf(words);
  const has = (pattern: RegExp) => words.some(({ text, values }) => (values ?? [text]).some((it) => pattern.test(it)));
  if (program === 'find')
    return has(/^-(exec|execdir|ok|okdir|delete|fprint\w*|fls)$/) || !words.every((w) => w.values);
  if (program === 'git') return has(/^(--(upl|rece|exec|output|config-env|open-f)|ext::)/);
  return /^(watch|setsid|ionice|flock)$/.test(program);
}
