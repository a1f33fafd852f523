import * as vscode from 'vscode';
import type { FileReview } from '../../features/changes';
import { pathOf } from './uris';
import type { Watched } from './watched';

/** Icons cannot use the theme's colours. This one reads on light and dark, and is none of git's three. */
const COLOR = '#a06ee1';
const SHAPES = {
  lines: '<rect x="9" width="4" height="18"/>',
  goneAbove: '<path d="M7 0h8l-8 8z"/>',
  goneBelow: '<path d="M7 18h8l-8-8z"/>',
};

type Mark = keyof typeof SHAPES;

function styleOf(shape: string): vscode.TextEditorDecorationType {
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 18 18" fill="${COLOR}">${shape}</svg>`;
  return vscode.window.createTextEditorDecorationType({
    gutterIconPath: vscode.Uri.parse(`data:image/svg+xml;base64,${Buffer.from(svg).toString('base64')}`),
    gutterIconSize: 'cover',
    overviewRulerColor: COLOR,
    overviewRulerLane: vscode.OverviewRulerLane.Center,
    rangeBehavior: vscode.DecorationRangeBehavior.ClosedClosed,
  });
}

/** Marks unreviewed lines in the files on screen, whichever conversation changed them. */
export class Gutter implements vscode.Disposable {
  readonly #styles = Object.entries(SHAPES).map(([mark, shape]) => ({ mark, style: styleOf(shape) }));
  #round = 0;
  #offered = '[]';

  async paint(live: Watched[]): Promise<void> {
    const round = ++this.#round;
    const found = await Promise.all(
      vscode.window.visibleTextEditors.map(async (editor) => ({ editor, reviews: await reviewsOf(editor, live) })),
    );
    if (round !== this.#round) return;
    for (const { editor, reviews } of found) {
      // The editor reads a changed file a moment later, and then this runs again.
      if (!reviews.every(({ present }) => isShowing(editor.document, present))) continue;
      const marks = reviews.flatMap((review) => marksOf(review, editor.document.lineCount));
      for (const { mark, style } of this.#styles) {
        editor.setDecorations(
          style,
          marks.flatMap(([kind, range]) => (kind === mark ? range : [])),
        );
      }
    }
    // The key `resourcePath` has the first form on a desktop, and the second in a remote window.
    const paths = found.flatMap(({ editor: { document }, reviews }) =>
      reviews.length ? [document.uri.fsPath, document.uri.path] : [],
    );
    if (JSON.stringify(paths) === this.#offered) return;
    this.#offered = JSON.stringify(paths);
    await vscode.commands.executeCommand('setContext', 'reins.unreviewedPaths', paths);
  }

  dispose(): void {
    for (const { style } of this.#styles) style.dispose();
  }
}

async function reviewsOf({ document }: vscode.TextEditor, live: Watched[]): Promise<FileReview[]> {
  const path = live.some(({ paths }) => paths.size) && pathOf(document.uri);
  if (!path) return [];
  const reviews = live.map(({ session }) => session.undo.changes.review(path).catch(() => undefined));
  return (await Promise.all(reviews)).filter((review) => review !== undefined);
}

/** By line count, since the editor may read the bytes in another encoding, and evens out line ends. */
function isShowing({ lineCount }: vscode.TextDocument, present: string | null): boolean {
  return present === null || present.split(/\r\n|\r|\n/).length === lineCount;
}

function marksOf({ hunks, present }: FileReview, lineCount: number): [Mark, vscode.Range][] {
  let shift = 0;
  return (present === null ? [] : hunks).map(({ at, removed, added }) => {
    const line = at + shift;
    shift += added.length - removed.length;
    if (added.length) return ['lines', new vscode.Range(line, 0, line + added.length - 1, 0)];
    return line < lineCount
      ? ['goneAbove', new vscode.Range(line, 0, line, 0)]
      : ['goneBelow', new vscode.Range(line - 1, 0, line - 1, 0)];
  });
}
