import * as vscode from 'vscode';

export function registerQuickFix(): vscode.Disposable {
  const provider: vscode.CodeActionProvider = {
    provideCodeActions(document, _, { diagnostics }) {
      const problems = diagnostics.filter(({ severity }) => severity <= vscode.DiagnosticSeverity.Warning);
      if (!problems.length) return [];
      const action = new vscode.CodeAction('Fix with Reins', vscode.CodeActionKind.QuickFix);
      action.diagnostics = problems;
      action.command = { title: action.title, command: 'reins.fixProblems', arguments: [document, problems] };
      return [action];
    },
  };
  return vscode.languages.registerCodeActionsProvider({ scheme: 'file' }, provider, {
    providedCodeActionKinds: [vscode.CodeActionKind.QuickFix],
  });
}
