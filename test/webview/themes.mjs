// The styles that a real editor gives the panel, so that `launchPanels` can draw any state in a real theme.

const THEMES = {
  light: ['Default Light Modern', 'vscode-light'],
  contrast: ['Default High Contrast', 'vscode-high-contrast'],
  dark: ['Default Dark Modern', 'vscode-dark'],
};

export const THEME_NAMES = Object.keys(THEMES);

/** Switches the editor to a theme, and returns it as the `theme` option of a panel. */
export async function readTheme(editor, name) {
  const [id, kind] = THEMES[name];
  await editor.updateSettings({ 'workbench.colorTheme': id });
  return editor.chat.locator(`body.${kind}`).evaluate((body) => ({
    classes: body.className,
    css: `:root { ${document.documentElement.style.cssText}; background: var(--vscode-sideBar-background) }
      ${document.getElementById('_defaultStyles').textContent}`,
  }));
}
