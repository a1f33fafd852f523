import { readFileSync } from 'node:fs';
import { basename, resolve, sep } from 'node:path';
import { parseEnv } from 'node:util';
import { messageOf } from '../../core/errors';
import type { ServerEntry } from '../../core/mcp';
import { locate } from '../../core/paths';
import { valueAt } from '../../core/settings';
import { settingsText } from '../settings/parse';
import { type Definition, definitionOf } from './definition';
import type { Surroundings } from './surroundings';
import type { Vault } from './vault';

const VARIABLE = /\$\{([^{}]+)\}/g;

export class NeedsInput extends Error {}

/** A definition with its variables filled in. */
export interface Launch extends Omit<Definition, 'cwd' | 'env' | 'headers'> {
  cwd: string;
  /** All that the process gets. */
  env: Record<string, string>;
  headers: Record<string, string>;
  /** Variables that have no value, and so were left as written. */
  unset: string[];
  /** Its own variables, and its headers. */
  variables: Record<string, unknown>;
  /** To keep out of its log. */
  secrets: string[];
}

/** Asks for each `${input:id}` that has no stored answer. */
export async function inputsOf(
  { name, written, inputs }: ServerEntry,
  vault: Vault<Record<string, string>>,
  ask: Surroundings['ask'],
): Promise<Record<string, string>> {
  const answers = { ...vault.read() };
  for (const [, id = ''] of JSON.stringify(written).matchAll(/\$\{input:([^{}]+)\}/g)) {
    if (Object.hasOwn(answers, id)) continue;
    const input = Object(inputs.find((each) => valueAt(each, ['id']) === id));
    if (input.type === 'command') throw new Error(`Its input "${id}" runs an editor command, which is not supported.`);
    const options = Array.isArray(input.options)
      ? input.options.map((each: unknown) => String(Object(each).value ?? each))
      : undefined;
    const value = typeof input.default === 'string' ? input.default : undefined;
    const prompt = `MCP server ${name}: ${input.description ?? id}`;
    const answer = await ask?.({ prompt, secret: input.password === true, value, options });
    if (answer === undefined) throw new NeedsInput(`It needs a value for "${id}". Connect it from /mcp in the editor.`);
    answers[id] = answer;
    vault.write(answers);
  }
  return answers;
}

export async function launchOf(
  entry: ServerEntry,
  inputs: Record<string, string>,
  around: Surroundings,
): Promise<Launch> {
  const { roots, userHome, relocate = String } = around;
  const inherited = await around.environment();
  const project = entry.project ?? roots[0];
  const folder = relocate(project);
  const named: Record<string, string> = {
    workspaceFolder: folder,
    workspaceRoot: folder,
    workspaceFolderBasename: basename(folder),
    CLAUDE_PROJECT_DIR: folder,
    userHome,
    pathSeparator: sep,
    '/': sep,
    ...Object.fromEntries(roots.map((root) => [`workspaceFolder:${basename(root)}`, root])),
    ...Object.fromEntries(Object.entries(inputs).map(([id, value]) => [`input:${id}`, value])),
  };
  const unset: string[] = [];
  const fill = (whole: string, inside: string) => {
    const [, name = '', fallback] = /^(?:env:)?(.*?)(?::-(.*))?$/s.exec(inside) ?? [];
    const value = (valueAt(named, [name]) ?? valueAt(inherited, [name])) as string | undefined;
    const filled = value || (fallback ?? value);
    if (filled === undefined) unset.push(name);
    return filled ?? (inside.startsWith('env:') ? '' : whole);
  };
  const { headersHelper, ...definition }: Definition = definitionOf(entry.written);
  const filled: Definition = JSON.parse(JSON.stringify(definition), (_, value) =>
    typeof value === 'string' ? relocate(value.replaceAll(VARIABLE, fill)) : value,
  );
  // A copy has no secret files.
  const envFile =
    filled.envFile &&
    resolve(
      project,
      filled.envFile.replace(folder, () => project),
    );
  const own = { ...(envFile && envIn(envFile)), ...filled.env };
  const headers = present(filled.headers ?? {});
  const variables = { ...own, ...headers };
  const secrets = Object.entries(variables).flatMap(([name, value]) =>
    value && /auth|key|token|secret|password/i.test(name) ? value.replace(/^\w+ /, '') : [],
  );
  // Programs such as npx run what they find in their folder.
  const base = around.trusted ? folder : userHome;
  return {
    ...filled,
    headersHelper,
    cwd: filled.cwd ? locate(filled.cwd, base).via : base,
    env: present({ ...inherited, CLAUDE_PROJECT_DIR: folder, ...own }),
    headers,
    unset: [...new Set(unset)],
    variables,
    secrets: [...secrets, ...Object.values(inputs)],
  };
}

function present(values: Record<string, string | null | undefined>): Record<string, string> {
  return Object.fromEntries(Object.entries(values).flatMap(([name, value]) => (value == null ? [] : [[name, value]])));
}

function envIn(path: string): Record<string, string> {
  try {
    return parseEnv(settingsText(readFileSync(path))) as Record<string, string>;
  } catch (error) {
    throw new Error(`Its envFile cannot be read: ${messageOf(error)}`, { cause: error });
  }
}
