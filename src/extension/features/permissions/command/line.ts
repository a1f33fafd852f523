// Splits a command line into everything that it would run and redirect.
import { resolve } from 'node:path';
import { type Command, type Redirect, type SyntaxNode, forEachChild, parse } from 'unbash';
import { glance } from '../../../core/glance';
import { type Folders, SUPPLIED, type Word, plainWord, readWord, under } from './words';
import { launched, programOf, unwrap } from './wrappers';

const MAX_LENGTH = 200_000;
const MAX_NESTING = 100;
const MAX_FOLDERS = 8;

/** Variables that choose no program and no file. */
const HARMLESS_VARIABLE =
  /^(CI|DEBUG|LANG|LC_[A-Z]+|TZ|TERM|COLUMNS|NO_COLOR|FORCE_COLOR|NODE_ENV|PORT|RAILS_ENV|RUST_(BACKTRACE|LOG)|GO(OS|ARCH)|CGO_ENABLED|PYTHON(UNBUFFERED|DONTWRITEBYTECODE))=/;

/** By convention no program reads a variable with a lower-case name, these aside. */
const SHELL_VARIABLE = /^(?!\w*proxy|npm_|histchars|auto_resume)[a-z][a-z\d_]*(=|$)/;

/** One simple command. */
export interface Part {
  source: string;
  /** Without transparent wrappers. Empty for a construct that runs no program by name. */
  words: Word[];
  /** The variables that it sets, other than harmless ones. */
  assignments: string[];
  folders: Folders;
  /** Another part starts it, so it can only make the verdict stricter. */
  inner: boolean;
}

export interface Redirection {
  source: string;
  access: 'read' | 'write' | 'append';
  target: Word;
  folders: Folders;
}

export interface Line {
  parts: Part[];
  redirections: Redirection[];
  /** Why it may run more than `parts`. */
  unclear?: string;
  /** It changes the working folder, or leaves something running. */
  lingers: boolean;
}

export function unclearLine(unclear: string): Line {
  return { parts: [], redirections: [], unclear, lingers: true };
}

/** Planning, judging and starting a command each ask for its line. It expands globs, so it is not kept for long. */
export const readLine = glance(parseLine);

function parseLine(command: string, cwd: string, home: string): Line {
  if (command.length > MAX_LENGTH) return unclearLine(`it is longer than ${MAX_LENGTH} characters`);
  const reader = new LineReader(cwd, home);
  try {
    reader.script(command);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    reader.line.unclear = 'it is nested too deeply';
  }
  return reader.line;
}

class LineReader {
  readonly line: Line = { parts: [], redirections: [], lingers: false };
  readonly #home: string;
  #folders: Folders;
  /** Where the last command leads if it is a `cd` that succeeds. */
  #arrival: Folders;
  #source = '';
  #inner = false;
  #repeats = false;
  #depth = 0;

  constructor(cwd: string, home: string) {
    this.#folders = [cwd];
    this.#home = home;
  }

  script(source: string): void {
    const outer = this.#source;
    this.#source = source;
    this.#visit(parse(source));
    this.#source = outer;
  }

  readonly #visit = (node: SyntaxNode): void => {
    if (this.#depth++ > MAX_NESTING) throw new RangeError('Too deep.');
    const [source, repeats, folders] = [this.#source, this.#repeats, this.#folders];
    if (node.type === 'Script') {
      this.#source = node.source ?? source;
      const [error] = node.errors ?? [];
      if (error) this.line.unclear ??= `it is not valid Bash (${error.message})`;
    }
    if (node.type === 'Statement' && node.background) this.line.lingers = true;
    this.#repeats ||= /^(For|While|Select|ArithmeticFor|Function)$/.test(node.type);
    if (runsHiddenCode(node)) this.#add(this.#textOf(node), [], ['']);
    if (node.type === 'Redirect') this.#redirect(node);

    if (node.type === 'AndOr' && !node.operators.includes('||')) this.#chain(node.commands);
    else forEachChild(node, this.#visit);

    if (node.type === 'Command') this.#command(node);
    if (node.type === 'Subshell') this.#folders = folders;
    [this.#source, this.#repeats] = [source, repeats];
    this.#depth--;
  };

  /** After `cd x &&` the shell is in `x` for certain. After the chain it may be anywhere along it. */
  #chain(commands: readonly SyntaxNode[]): void {
    let anywhere = this.#folders;
    for (const command of commands) {
      this.#visit(command);
      anywhere = union(anywhere, this.#folders);
      if (command.type === 'Command' && this.#arrival) this.#folders = this.#arrival;
    }
    this.#folders = anywhere;
  }

  #command(node: Command): void {
    const words = [...(node.name ? [node.name] : []), ...node.args].map((arg) =>
      arg.type === 'Word' ? readWord(arg, this.#folders, this.#home) : { ...SUPPLIED, raw: arg.text, text: arg.text },
    );
    const assignments = node.prefix.flatMap((each) => (each.type === 'Assignment' ? each.text : []));
    this.#arrival = undefined;
    this.#run(this.#textOf(node), words, assignments);
  }

  #run(source: string, written: Word[], assigned: string[]): void {
    const { words, assignments } = unwrap(written, assigned);
    const [name] = words;
    const harmless = (each: string) => HARMLESS_VARIABLE.test(each) || (!name && SHELL_VARIABLE.test(each));
    this.#add(
      source,
      words,
      assignments.filter((each) => !harmless(each)),
    );
    if (name && !name.plain) this.line.unclear ??= `the program \`${name.raw}\` is only known once it runs`;
    if (/^(cd|pushd|popd)$/.test(programOf(words))) this.#move(words, written.length === words.length);
    // On the next round, the commands before it would run in a folder that nobody has judged.
    if (this.#repeats && programOf(words) === 'cd') this.#add(source, [], ['']);

    const { commands, script } = launched(words);
    if (script?.some(({ plain }) => !plain)) this.line.unclear ??= `\`${source}\` runs text that is made as it runs`;
    if (!script && !commands.length) return;
    if (this.#depth++ > MAX_NESTING) throw new RangeError('Too deep.');
    const inner = this.#inner;
    this.#inner = true;
    for (const command of commands) this.#run(command.map(({ raw }) => raw).join(' '), command, []);
    if (script) this.script(script.map(({ text }) => text).join(' '));
    this.#arrival = undefined;
    this.#inner = inner;
    this.#depth--;
  }

  #move([name, target = plainWord(this.#home), ...more]: Word[], direct: boolean): void {
    this.line.lingers = true;
    const known = name?.text === 'cd' && target.plain && !target.text.startsWith('-') && !more.length && !this.#repeats;
    const arrival = known ? this.#folders?.map((folder) => resolve(under(folder, target.text))) : undefined;
    this.#folders = union(this.#folders, arrival);
    if (direct) this.#arrival = arrival;
  }

  #redirect(node: Redirect): void {
    const { operator, descriptor } = node;
    if (!node.target) return;
    const source = this.#textOf(node);
    const target = readWord(node.target, this.#folders, this.#home);
    const reads = operator === '<' || operator === '<&';
    // With a file open on an output's number, a write to /dev/stdout would reach that file.
    const rewires = reads
      ? operator === '<&' || (descriptor?.type === 'FileDescriptor' && descriptor.value !== 0)
      : operator === '>&' && /^(?![12]$)\d+-?$/.test(target.text);
    if (rewires || descriptor?.type === 'FileDescriptorVariable') this.#add(source, [], ['']);
    if (target.plain && (operator.endsWith('&') ? /^(\d+-?|-)$/ : /^$/).test(target.text)) return;
    if (target.plain && /^\/dev\/(null|stdout|stderr)$/.test(target.text)) return;
    const access = reads ? 'read' : operator.endsWith('>>') || operator === '<>' ? 'append' : 'write';
    this.line.redirections.push({ source, access, target, folders: this.#folders });
  }

  #add(source: string, words: Word[], assignments: string[]): void {
    this.line.parts.push({ source, words, assignments, folders: this.#folders, inner: this.#inner });
  }

  #textOf({ pos, end }: { pos: number; end: number }): string {
    return this.#source.slice(pos, end);
  }
}

/** Bash evaluates a variable's value in arithmetic, subscripts and some expansions, and that can run a command. */
function runsHiddenCode(node: SyntaxNode): boolean {
  if (node.type === 'ArithmeticWord') return !/^\d+$/.test(node.value);
  if (node.type === 'For') return !SHELL_VARIABLE.test(node.name.text);
  if (node.type === 'Assignment') return node.index !== undefined || node.value.type === 'ArrayValue';
  if (node.type === 'TestUnary') return !/^-[defLnrswxz]$/.test(node.operator);
  if (node.type === 'TestBinary') return node.operator.startsWith('-');
  if (node.type === 'ParameterExpansion') {
    const { prefix, index, operation } = node;
    const tame = !operation || (/^(Default|Remove|Replace)$/.test(operation.type) && !operation.operator.includes('='));
    return prefix === '!' || index !== undefined || !tame;
  }
  return /^(Function|Coproc|Select|ArithmeticFor|ArithmeticCommand)$/.test(node.type);
}

function union(a: Folders, b: Folders): Folders {
  const all = a && b && [...new Set([...a, ...b])];
  return all && all.length <= MAX_FOLDERS ? all : undefined;
}
