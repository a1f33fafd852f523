// The styles that a real editor gives the panel, so that `launchPanels` can draw any state in a real theme.

const THEMES = {
  light: ['Default Light Modern', 'vscode-light'],
  contrast: ['Default High Contrast', 'vscode-high-contrast'],
  dark: ['Default Dark Modern', 'vscode-dark'],
};

async function readTheme(editor, [id, kind]) {
  await editor.updateSettings({ 'workbench.colorTheme': id });
  return editor.chat.locator(`body.${kind}`).evaluate((body) => ({
    classes: body.className,
    css: `:root { ${document.documentElement.style.cssText} }
      ${document.getElementById('_defaultStyles').textContent}`,
  }));
}

/** Switches the editor through the themes, and returns them by name for a panel to `wear`. */
export async function readThemes(editor) {
  const themes = {};
  for (const [name, theme] of Object.entries(THEMES)) themes[name] = await readTheme(editor, theme);
  return themes;
}
