import * as z from 'zod/mini';
import type { Agent } from '../../core/agent';
import type { Finding, LanguageServices, Place } from '../../core/language';
import { locate, shortPath } from '../../core/paths';
import { keepingSeen } from '../../core/seen';
import { clip, count } from '../../core/text/clip';
import { splitLines } from '../../core/text/hunks';
import { keepLineEnds, toLf } from '../../core/text/line-ends';
import { type EditPlan, type Outcome, type Tool, defineTool } from '../../core/tool';
import description from './lsp.md';

const MAX_FINDINGS = 200;
const MAX_LINE_LENGTH = 200;
const MAX_HOVER_LENGTH = 5000;
const NOTHING = 'The language servers found nothing. There may be none for this file: try Grep.';

const input = z.object({
  operation: z.enum([
    'goToDefinition',
    'goToImplementation',
    'findReferences',
    'hover',
    'documentSymbol',
    'workspaceSymbol',
    'incomingCalls',
    'outgoingCalls',
    'rename',
  ]),
  file_path: z.string(),
  line: z.optional(z.number()),
  symbol: z.optional(z.string()),
  new_name: z.optional(z.string()),
});
type Input = z.infer<typeof input>;

export function lspTool(language: LanguageServices): Tool {
  async function ask({ operation, ...query }: Input, path: string, agent: Agent): Promise<Outcome> {
    if (!(await agent.conversation.files.read(path))) throw new Error(`${path} does not exist.`);
    if (operation === 'documentSymbol') return listed(await language.symbols(path), agent);
    if (operation === 'workspaceSymbol') return listed(await language.symbols(path, query.symbol ?? ''), agent);
    const at = await placeOf(path, query, agent);
    if (operation !== 'hover' && operation !== 'rename') return listed(await language.find(operation, at), agent);
    // A hover shows what the definition says, which may be in a file that is not to be read.
    const sources = await language.find('goToDefinition', at);
    if (sources.some((source) => isGuarded(source.path, agent)))
      throw new Error('It is defined in a file that may not be read.');
    return { content: clip(agent.mask(await language.hover(at)), MAX_HOVER_LENGTH) || NOTHING };
  }

  async function planRename(query: Input, path: string, agent: Agent): Promise<EditPlan> {
    if (!query.new_name) throw new Error('Give new_name.');
    if (agent.exposure(path) !== 'open') throw new Error('Rename from a file that may be read unasked.');
    const files = await language.rename(await placeOf(path, query, agent), query.new_name);
    if (!files.size) throw new Error('No language server can rename this. Use Edit.');
    const changes = [...files].map(([file, { before, after }]) => ({
      path: file,
      apply(current: string | null) {
        if (current !== null && toLf(current) === toLf(before)) return keepLineEnds(current, after);
        throw new Error(
          `The language server has another version of ${file}. Rename in a reply of its own, or use Edit.`,
        );
      },
    }));
    return { effects: changes.map((change) => ({ kind: 'write', path: change.path })), ...keepingSeen(changes, agent) };
  }

  return defineTool({
    name: 'LSP',
    description,
    input,
    edits: (raw) => Object(raw).operation === 'rename',
    plan(query, agent) {
      const place = locate(query.file_path, agent.roots[0]);
      if (query.operation === 'rename') return planRename(query, place.path, agent);
      return { effects: [{ kind: 'read', ...place }], run: () => ask(query, place.path, agent) };
    },
  });
}

/** Models count lines better than columns, so the symbol's name gives the column. */
async function placeOf(path: string, { line, symbol }: Pick<Input, 'line' | 'symbol'>, agent: Agent): Promise<Place> {
  if (!symbol || !line) throw new Error('Give symbol and line.');
  const file = await agent.conversation.files.read(path);
  if (!file) throw new Error(`${path} does not exist.`);
  const word = new RegExp(
    `(?<![\\p{L}\\p{N}_$])${symbol.replaceAll(/[$()*+./?[\\\]^{|}]/g, '\\$&')}(?![\\p{L}\\p{N}_$])`,
    'u',
  );
  const columns = splitLines(file.text).map((text) => text.search(word) + 1);
  const column = columns[line - 1];
  // In `account.deposit`, the last name is the one meant.
  if (column) return { path, line, column: column + Math.max(0, symbol.search(/[\p{L}\p{N}_$]+[^\p{L}\p{N}_$]*$/u)) };
  const lines = columns.flatMap((each, index) => (each ? index + 1 : [])).slice(0, 20);
  throw new Error(
    `${symbol} is not on line ${line}. ${lines.length ? `It is on ${lines.join(', ')}.` : 'It is not in this file.'}`,
  );
}

function isGuarded(path: string, agent: Agent): boolean {
  return agent.exposure(path) === 'guarded';
}

/** Text is shown only from files that may be read unasked; for a library outside the workspace, the place is. */
async function listed(findings: Finding[], agent: Agent): Promise<Outcome> {
  const shown = findings.filter(({ path }) => !isGuarded(path, agent));
  const texts = new Map<string, string[]>();
  const lines: string[] = [];
  for (const { path, line, label } of shown.slice(0, MAX_FINDINGS)) {
    if (!label && !texts.has(path) && agent.exposure(path) === 'open') {
      const file = await agent.conversation.files.read(path).catch(() => null);
      texts.set(path, splitLines(agent.mask(file?.text ?? '')));
    }
    const text = label ?? texts.get(path)?.[line - 1]?.trim() ?? '';
    lines.push(`${shortPath(path, agent.roots)}:${line} ${clip(text, MAX_LINE_LENGTH)}`.trimEnd());
  }
  if (shown.length > MAX_FINDINGS) lines.push(`[${MAX_FINDINGS} of ${shown.length}]`);
  return { content: lines.join('\n') || NOTHING, view: { summary: count(shown.length, 'result') } };
}
