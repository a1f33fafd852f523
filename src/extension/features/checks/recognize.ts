import { type SyntaxNode, parse } from 'unbash';
import { locate } from '../../core/paths';
import type { Runnable } from './check';

const MAX_LENGTH = 2000;

/** The commands of a line that succeeds only if each of them does. A pipe, `||`, `;` or `&` hides an exit code. */
function chainOf(node: SyntaxNode): SyntaxNode[] {
  if (node.type === 'Script' || node.type === 'CompoundList')
    return node.commands.length === 1 ? node.commands.flatMap(chainOf) : [node];
  if (node.type === 'Statement' && !node.background) return chainOf(node.command);
  return node.type === 'AndOr' && !node.operators.includes('||') ? node.commands.flatMap(chainOf) : [node];
}

/** The checks whose outcome is this line's exit code. None, if it does anything else than move and check. */
export function checksIn(line: string, cwd: string, isCheck: (check: Runnable) => boolean): Runnable[] {
  if (line.length > MAX_LENGTH) return [];
  const script = parse(line);
  if (script.errors?.length) return [];
  let chain = chainOf(script);
  if (chain.length === 1 && chain[0]?.type === 'Subshell') chain = chainOf(chain[0].body);
  const checks: Runnable[] = [];
  let folder = cwd;
  for (const node of chain) {
    if (node.type !== 'Command' || !node.name) return [];
    const [target] = node.args;
    const words = [...node.prefix.filter((each) => each.type === 'Assignment'), node.name, ...node.args];
    const check = { command: words.map(({ text }) => text).join(' '), folder };
    if (node.name.value === 'cd' && target?.type === 'Word' && !/^-|[$`*?]/.test(target.value))
      folder = locate(target.value, folder).path;
    else if (isCheck(check)) checks.push(check);
    else if (!/^(source|\.) \S*\/activate$/.test(check.command)) return [];
  }
  return checks;
}
