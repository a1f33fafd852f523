import * as vscode from 'vscode';
import { type ReviewLayout, changedWords } from '../../view/review-layout';

/** Numbers and word highlights are drawn this far beyond the screen, since each number costs a style rule. */
const MARGIN_LINES = 150;
const SIGNS = { title: ' ', same: ' ', removed: '−', added: '+' };

const color = (id: string) => new vscode.ThemeColor(id);

function lineStyle(side: 'inserted' | 'removed', ruler: string): vscode.TextEditorDecorationType {
  return vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: color(`diffEditor.${side}LineBackground`),
    // High-contrast themes have a border for this and no background.
    borderColor: color(`diffEditor.${side}TextBorder`),
    borderStyle: 'solid',
    borderWidth: '0 0 0 3px',
    overviewRulerColor: color(`editorOverviewRuler.${ruler}Foreground`),
    overviewRulerLane: vscode.OverviewRulerLane.Full,
  });
}

function wordStyle(side: 'inserted' | 'removed'): vscode.TextEditorDecorationType {
  return vscode.window.createTextEditorDecorationType({
    backgroundColor: color(`diffEditor.${side}TextBackground`),
    outlineColor: color(`diffEditor.${side}TextBorder`),
    outlineStyle: 'dashed',
    outlineWidth: '1px',
  });
}

/** Draws a review's red and green lines, changed words and true line numbers. */
export class Painter implements vscode.Disposable {
  readonly #styles = {
    removed: lineStyle('removed', 'deleted'),
    added: lineStyle('inserted', 'added'),
    removedWords: wordStyle('removed'),
    addedWords: wordStyle('inserted'),
    title: vscode.window.createTextEditorDecorationType({ color: color('descriptionForeground'), fontStyle: 'italic' }),
    numbers: vscode.window.createTextEditorDecorationType({
      before: { color: color('editorLineNumber.foreground'), margin: '0 1ch 0 0' },
    }),
  };
  readonly #painted = new WeakMap<vscode.TextEditor, { layout: ReviewLayout; from: number; to: number }>();

  /** Does nothing when the screen is still within what was drawn for this layout. */
  paint(editor: vscode.TextEditor, layout: ReviewLayout): void {
    const top = editor.visibleRanges[0]?.start.line ?? 0;
    const bottom = editor.visibleRanges.at(-1)?.end.line ?? 0;
    const last = this.#painted.get(editor);
    const slack = MARGIN_LINES / 2;
    if (last?.layout === layout && top - slack >= last.from && bottom + slack <= last.to) return;
    const [from, to] = [top - MARGIN_LINES, bottom + MARGIN_LINES];
    this.#painted.set(editor, { layout, from, to });

    const styles = this.#styles;
    const lines = (start: number, end: number) => (start < end ? [new vscode.Range(start, 0, end - 1, 0)] : []);
    editor.setDecorations(
      styles.removed,
      layout.places.flatMap(({ start, middle }) => lines(start, middle)),
    );
    editor.setDecorations(
      styles.added,
      layout.places.flatMap(({ middle, end }) => lines(middle, end)),
    );
    editor.setDecorations(styles.title, [editor.document.lineAt(0).range]);

    const words = layout.places
      .filter(({ start, end }) => end > from && start < to)
      .flatMap((place) => changedWords(layout, place));
    for (const kind of ['removed', 'added'] as const) {
      const ranges = words
        .filter((word) => word.kind === kind)
        .map((word) => new vscode.Range(word.line, word.from, word.line, word.to));
      editor.setDecorations(styles[`${kind}Words`], ranges);
    }

    const first = Math.max(0, from);
    const width = String(layout.lines.length).length + 1;
    const numbers = layout.lines.slice(first, to).map(({ kind, number = '' }, offset) => ({
      range: new vscode.Range(first + offset, 0, first + offset, 0),
      renderOptions: {
        before: { contentText: `${String(number).padStart(width)} ${SIGNS[kind]}`.replaceAll(' ', '\u00A0') },
      },
    }));
    editor.setDecorations(styles.numbers, numbers);
  }

  dispose(): void {
    for (const style of Object.values(this.#styles)) style.dispose();
  }
}
