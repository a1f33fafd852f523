import { createHighlighterCoreSync, type GrammarState, type ThemedToken } from 'shiki/core';
import { createJavaScriptRegexEngine } from 'shiki/engine/javascript';
import type { Grammar } from './grammars';

const SLICE_MS = 8;
/** Lines past these limits stay plain. */
const MAX_LINES = 2000;
const MAX_LINE_LENGTH = 1000;

// A webview is not told the theme's syntax colours. These are the nearest colours that every theme defines.
const SCOPES_BY_COLOUR = {
  descriptionForeground: ['comment', 'punctuation.definition.comment', 'meta.diff.range'],
  'debugTokenExpression-string': ['string'],
  'debugTokenExpression-number': ['constant.numeric'],
  'debugTokenExpression-name': ['keyword', 'entity.other.attribute-name'],
  'textLink-foreground': [
    'storage',
    'constant.language',
    'variable.language',
    'entity.name.tag',
    'support.type.property-name',
  ],
  'gitDecoration-modifiedResourceForeground': ['entity.name.function', 'entity.name.command', 'support.function'],
  'symbolIcon-variableForeground': ['entity.name.type', 'entity.name.class', 'support.type', 'support.class'],
  'gitDecoration-addedResourceForeground': ['markup.inserted'],
  errorForeground: ['markup.deleted'],
  'editor-foreground': ['keyword.operator', 'meta.template.expression', 'string.unquoted.argument'],
};

const theme = 'editor';
const shiki = createHighlighterCoreSync({
  engine: createJavaScriptRegexEngine({ forgiving: true }),
  langs: [],
  themes: [
    {
      name: theme,
      fg: 'var(--vscode-editor-foreground)',
      bg: 'var(--vscode-editor-background)',
      settings: Object.entries(SCOPES_BY_COLOUR).map(([colour, scope]) => ({
        scope,
        settings: { foreground: `var(--vscode-${colour})` },
      })),
    },
  ],
});

export interface Line {
  text: string;
  tokens: ThemedToken[];
  /** Where the grammar stands after this line. */
  state: GrammarState | undefined;
}

/** Keeps the lines of `known` that still hold and colours some more. Returns `known` itself once all is done. */
export type Colourer = (texts: string[], known: readonly Line[]) => readonly Line[];

export async function createColourer({ name, load }: Grammar): Promise<Colourer> {
  await shiki.loadLanguage(load());
  return (texts, known) => {
    const stale = known.findIndex((line, index) => line.text !== texts[index] || (line.state?.lang ?? name) !== name);
    const wanted = Math.min(texts.length, MAX_LINES);
    if (stale < 0 && known.length === wanted) return known;

    const lines = known.slice(0, stale < 0 ? undefined : stale);
    const deadline = performance.now() + SLICE_MS;
    for (const text of texts.slice(lines.length, wanted)) {
      const grammarState = lines.at(-1)?.state;
      const tokens = shiki.codeToTokensBase(text, {
        lang: name,
        theme,
        grammarState,
        tokenizeMaxLineLength: MAX_LINE_LENGTH,
      });
      lines.push({ text, tokens: tokens[0] ?? [], state: shiki.getLastGrammarState(tokens) ?? grammarState });
      if (performance.now() > deadline) break;
    }
    return lines;
  };
}
