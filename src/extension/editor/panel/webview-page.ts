import * as vscode from 'vscode';

/** The panel's page. It can load only its own bundle: no inline script or style, no remote image, no connection. */
export function loadPanel(webview: vscode.Webview, extension: vscode.Uri, bundle = 'main'): void {
  const folder = vscode.Uri.joinPath(extension, 'dist', 'webview');
  const url = (name: string) => webview.asWebviewUri(vscode.Uri.joinPath(folder, name)).toString();
  const own = webview.cspSource;
  webview.options = { enableScripts: true, enableForms: true, localResourceRoots: [folder] };
  webview.html = `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src ${own}; style-src ${own}; font-src ${own}; img-src data:; form-action 'none'; base-uri 'none'">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>Reins</title>
    <link rel="stylesheet" href="${url(`${bundle}.css`)}">
  </head>
  <body>
    <div id="root"></div>
    <script type="module" src="${url(`${bundle}.js`)}"></script>
  </body>
</html>`;
}
