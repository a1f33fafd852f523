/** The options that a program may be given. Anything else, an abbreviation included, does not fit. */
export interface Syntax {
  /** Letters that take no value. */
  flags: string;
  /** Letters that take one. */
  valued?: string;
  /** Long names, separated by spaces. One that ends in `=` needs a value. */
  long?: string;
}

export interface Arguments {
  /** Each option by its letter or long name, with its value. */
  options: [string, string][];
  operands: string[];
  /** Values that follow an operand. A BSD program takes them for files. */
  late: string[];
}

export function splitArguments(args: string[], { flags, valued = '', long = '' }: Syntax): Arguments | undefined {
  const names = long.split(' ');
  const found: Arguments = { options: [], operands: [], late: [] };
  const rest = args.toReversed();
  const next = () => {
    if (found.operands.length) found.late.push(...rest.slice(-1));
    return rest.pop() ?? '';
  };
  for (let arg; (arg = rest.pop()) !== undefined;) {
    const [, name, value] = /^--([^=]+)(?:=(.*))?$/s.exec(arg) ?? [];
    if (arg === '--') found.operands.push(...rest.splice(0).toReversed());
    else if (!/^-./s.test(arg)) found.operands.push(arg);
    else if (name && names.includes(`${name}=`)) found.options.push([name, value ?? next()]);
    else if (name && names.includes(name)) found.options.push([name, value ?? '']);
    else {
      for (let at = 1, letter; (letter = arg[at]); at++) {
        if (valued.includes(letter)) {
          found.options.push([letter, arg.slice(at + 1) || next()]);
          break;
        }
        if (!flags.includes(letter)) return undefined;
        found.options.push([letter, '']);
      }
    }
  }
  return found;
}

export function valuesFor({ options }: Arguments, ...names: string[]): string[] {
  return options.flatMap(([name, value]) => (names.includes(name) ? value : []));
}

/** What a read-only command looks at, as it wrote the paths. */
export interface Looks {
  /** It shows names, sizes and dates only. */
  names?: string[];
  files?: string[];
  /** It shows the content of whatever is below these. */
  trees?: string[];
  /** It leaves out hidden files below them. */
  skipsHidden?: boolean;
  /** It obeys the config of the git repository at this folder. */
  repository?: string;
}
