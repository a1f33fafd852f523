// Which commands only read. Options are listed by what is safe, so that an unknown one asks.
import { SECRET_NAME } from '../../../core/protected';
import { gitLooks } from './git';
import type { Part } from './line';
import { type Arguments, type Looks, type Syntax, splitArguments, valuesFor } from './options';
import { valuesOf } from './words';

type Reader = (args: string[]) => Looks | undefined;

const DIGITS = '0123456789';

/** They open no file, whatever their arguments turn out to be. */
const INERT = /^(:|basename|dirname|echo|exit|false|id|nproc|pwd|seq|sleep|tr|true|type|uname|which|whoami)$/;
const TELLS_VERSION = /^(bash|gcc|git|java|make|node|npm|python3?|rg|ruby)$/;

const reader =
  (syntax: Syntax, looks: (found: Arguments) => Looks | undefined): Reader =>
  (args) => {
    const found = splitArguments(args, syntax);
    return found && looks(found);
  };
const orHere = (paths: string[]) => (paths.length ? paths : ['.']);
const names = (syntax: Syntax) => reader(syntax, ({ operands }) => ({ names: orHere(operands) }));
const files = (syntax: Syntax) => reader(syntax, ({ operands, late }) => ({ files: [...operands, ...late] }));
const matching =
  (form: RegExp): Reader =>
  (args) =>
    form.test(args.join(' ')) ? {} : undefined;

/** The first operand is the pattern or script, unless an option gave one. */
function scripted(found: Arguments, ...options: string[]): { scripts: string[]; paths: string[] } {
  const given = valuesFor(found, ...options);
  const { operands } = found;
  return given.length
    ? { scripts: given, paths: operands }
    : { scripts: operands.slice(0, 1), paths: operands.slice(1) };
}

const SEARCH =
  'regexp= after-context= before-context= context= max-count= ignore-case invert-match word-regexp line-regexp fixed-strings line-number count files-with-matches files-without-match only-matching no-filename with-filename no-messages quiet null text';

const grep = reader(
  {
    flags: `EFGHILPabchilnoqrsvwxz${DIGITS}`,
    valued: 'ABCem',
    long: `${SEARCH} color colour recursive extended-regexp perl-regexp include= exclude= exclude-dir= binary-files=`,
  },
  (found) => {
    const { paths } = scripted(found, 'e', 'regexp');
    return valuesFor(found, 'r', 'recursive').length ? { trees: orHere(paths) } : { files: paths };
  },
);

const rg = reader(
  {
    flags: 'FHINPSUabcilnopqsuvwx0.',
    valued: 'ABCMTdegjmrt',
    long: `${SEARCH} color= glob= iglob= type= type-not= max-depth= max-columns= sort= replace= files hidden no-ignore heading no-heading no-line-number column smart-case case-sensitive multiline multiline-dotall pcre2 json stats trim vimgrep count-matches`,
  },
  (found) => {
    if (valuesFor(found, 'files').length) return { names: orHere(found.operands) };
    const widens = valuesFor(found, 'u', '.', 'hidden', 'g', 'glob', 'iglob', 't', 'type').length > 0;
    return { trees: orHere(scripted(found, 'e', 'regexp').paths), skipsHidden: !widens };
  },
);

/** Printing and substituting, with no bracket that could hide a delimiter: sed can also write and execute. */
const SED_SCRIPT = (() => {
  const text = (end: string) => String.raw`(?:\\[^\n]|\[\^?[^\]\[\\\n^${end}]+\]|[^\\\[\n${end}])*`;
  const address = String.raw`(?:\d+|\$|/${text('/')}/)`;
  const substitutions = ['/', '#', '|'].map((end) => `s[${end}]${text(end)}[${end}]${text(end)}[${end}][gIp\\d]*`);
  const command = String.raw`(?:${address}(?:,(?:${address}|\+\d+))?!? ?)?(?:[pdq=]|${substitutions.join('|')})`;
  return new RegExp(`^${command}(?:; ?${command})*;?$`);
})();

const sed = reader({ flags: 'Enr', valued: 'e', long: 'quiet silent regexp-extended expression=' }, (found) => {
  const { scripts, paths } = scripted(found, 'e', 'expression');
  const tame = !found.late.length && scripts.every((script) => SED_SCRIPT.test(script));
  return tame ? { files: paths } : undefined;
});

const FIND_FLAG =
  /^([!(),]|-(a|and|o|or|not|empty|print0?|prune|quit|ls|depth|xdev|true|false|readable|writable|executable))$/;
const FIND_VALUED =
  /^-(i?name|i?path|i?regex|i?wholename|regextype|type|m(ax|in)depth|size|[acm](time|min)|newer|perm|user|group|printf)$/;

const find: Reader = (args) => {
  const end = args.findIndex((arg) => /^[-!(]/.test(arg));
  for (let at = end, arg; (arg = args[at]) !== undefined; at++) {
    if (FIND_VALUED.test(arg)) at++;
    else if (!FIND_FLAG.test(arg)) return undefined;
  }
  return { names: orHere(end < 0 ? args : args.slice(0, end)) };
};

const test: Reader = (args) =>
  args.some((arg) => /^-[vR]$/.test(arg)) ? undefined : { names: args.filter((arg) => !arg.startsWith('-')) };

const checksum = files({ flags: 'bt', valued: 'a' });
const ends = files({ flags: `Ffqv${DIGITS}`, valued: 'cn', long: 'lines= bytes= quiet' });

const READERS = new Map<string, Reader>(
  Object.entries({
    '[': test,
    base64: files({ flags: 'd', long: 'decode' }),
    cat: files({ flags: 'AETbenstv', long: 'number' }),
    cd: (args) => (args.length === 1 && !args[0]?.startsWith('-') ? { names: args } : undefined),
    cmp: files({ flags: 'bls' }),
    column: files({ flags: 't', valued: 's' }),
    comm: files({ flags: '123' }),
    command: matching(/^-[vV] /),
    cut: files({ flags: 's', valued: 'bcdf', long: 'delimiter= fields= complement' }),
    date: matching(/^(-[uR] ?|-I\w* ?)*(\+[^-]*(-%[^-]*)*)?$/),
    df: names({ flags: 'HPThik' }),
    diff: reader({ flags: 'BNabciqsuwy', valued: 'U', long: 'brief unified color' }, ({ operands }) => ({
      trees: operands,
    })),
    du: names({ flags: 'achkmsx', valued: 'd', long: 'max-depth= exclude= summarize human-readable' }),
    egrep: grep,
    file: names({ flags: 'bi', long: 'brief mime mime-type mime-encoding' }),
    find,
    git: gitLooks,
    grep,
    head: ends,
    hostname: matching(/^$/),
    jq: reader({ flags: 'CMRSacejnrs', long: 'raw-output compact-output slurp sort-keys tab' }, (found) => {
      const { scripts, paths } = scripted(found);
      return /\b(env|ENV|import|include|modulemeta)\b/.test(scripts.join()) ? undefined : { files: paths };
    }),
    ls: names({ flags: '1AFGRSUXacdfghiklmnoprstuvx', long: 'all almost-all color group-directories-first' }),
    md5sum: checksum,
    nl: files({ flags: '', valued: 'bnsvw' }),
    od: files({ flags: 'bcdx', valued: 'ANjt' }),
    paste: files({ flags: 's', valued: 'd' }),
    readlink: names({ flags: 'efmn' }),
    realpath: names({ flags: 'ems', long: 'relative-to=' }),
    rev: files({ flags: '' }),
    rg,
    sed,
    set: matching(/^(-[eux]+ ?|-[eux]*o pipefail ?)+$/),
    sha1sum: checksum,
    sha256sum: checksum,
    shasum: checksum,
    sort: files({ flags: 'Vbdfghnrsuz', valued: 'kt', long: 'unique reverse numeric-sort key=' }),
    stat: names({ flags: 'Lf', valued: 'c', long: 'format= printf=' }),
    tac: files({ flags: '' }),
    tail: ends,
    test,
    tree: names({ flags: 'CFadfhips', valued: 'ILP', long: 'dirsfirst gitignore noreport prune' }),
    // A second operand is a file to write.
    uniq: reader({ flags: 'cdiu' }, ({ operands }) => (operands.length > 1 ? undefined : { files: operands })),
    wc: files({ flags: 'Lclmw', long: 'lines words bytes chars' }),
  } satisfies Record<string, Reader>),
);

/** What a part looks at, or undefined if it may do more than read. */
export function looksOf({ words: [name, ...args], assignments }: Part): Looks | undefined {
  if (assignments.length || (name && !name.plain)) return undefined;
  if (!name) return {};
  const variables = args.flatMap(({ values, raw }) => (values ? [] : (raw.match(/(?<=\$\{?)\w+/g) ?? [])));
  if (variables.some((variable) => SECRET_NAME.test(variable))) return undefined;
  if (INERT.test(name.text)) return {};
  // `-v` and `%n` assign to a variable.
  if (name.text === 'printf') return args[0]?.plain && !/^-|%[^%a-gi-km-z]*[hl]*n/.test(args[0].text) ? {} : undefined;
  const values = valuesOf(args);
  if (!values) return undefined;
  if (TELLS_VERSION.test(name.text) && values.length === 1 && values[0] === '--version') return {};
  const looks = READERS.get(name.text)?.(values);
  if (!looks || !/^(e?grep|rg|sed|jq)$/.test(name.text)) return looks;
  // The shell sorts a glob's matches by the locale, so which of them is taken for the pattern cannot be told.
  const first = args.find(({ text }) => !text.startsWith('-'));
  return first && !first.plain && first.values?.[0] !== first.text ? undefined : looks;
}
