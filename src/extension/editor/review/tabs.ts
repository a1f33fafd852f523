import * as vscode from 'vscode';

export const REVIEW_SCHEME = 'reins-review';
export const DRAFT_SCHEME = 'reins-draft';

export function uriOfTab({ input }: vscode.Tab): vscode.Uri | undefined {
  if (input instanceof vscode.TabInputText) return input.uri;
  return input instanceof vscode.TabInputTextDiff ? input.modified : undefined;
}

export function tabsWhere(matches: (uri: vscode.Uri) => boolean): vscode.Tab[] {
  return vscode.window.tabGroups.all
    .flatMap(({ tabs }) => tabs)
    .filter((tab) => {
      const uri = uriOfTab(tab);
      return uri && matches(uri);
    });
}

export async function closeTabs(tabs: vscode.Tab[]): Promise<void> {
  // A tab that the person closed meanwhile makes this fail, with nothing left to do.
  if (tabs.length) await vscode.window.tabGroups.close(tabs, true).then(undefined, () => undefined);
}

/** Where something can open unasked. The active group's editor may have the keyboard, and covering it loses keys. */
export function quietColumn(): vscode.ViewColumn {
  const { activeTab, viewColumn } = vscode.window.tabGroups.activeTabGroup;
  if (!activeTab) return viewColumn;
  const { all } = vscode.window.tabGroups;
  const reviewing = all.find((group) => group.activeTab && uriOfTab(group.activeTab)?.scheme === REVIEW_SCHEME);
  return reviewing?.viewColumn ?? vscode.ViewColumn.Beside;
}
