export const baseName = (path: string) => path.split(/[\\/]/).findLast(Boolean) ?? path;

/** Relative to its workspace folder, which is named when there are several or when it is the path itself. */
export function shortPath(path: string, roots: string[]): string {
  for (const root of roots) {
    if (path === root) return baseName(root);
    const rest = path.slice(root.length);
    if (path.startsWith(root) && /^[\\/]/.test(rest)) return roots.length > 1 ? baseName(root) + rest : rest.slice(1);
  }
  return path;
}

export const folderOf = (path: string) => path.slice(0, -baseName(path).length).replace(/[\\/]$/, '');
