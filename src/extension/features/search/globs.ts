import { isAbsolute, relative, sep } from 'node:path';
import picomatch from 'picomatch';
import { isInside } from '../../core/paths';

export function withSlashes(path: string): string {
  return sep === '/' ? path : path.replaceAll(sep, '/');
}

/** Brackets and parentheses also stand for themselves, as in a route named `(shop)/[id]`. */
export function globMatcher(glob: string): (file: string) => boolean {
  return picomatch(glob.replaceAll(/(?<![@!?*+\\])\(([^()|]*)\)/g, '\\($1\\)'), {
    dot: true,
    posix: true,
    windows: false,
  });
}

/** A glob without a folder applies at any depth, and one that ends in a slash to all that is in the folder. */
export function fullGlob(written: string): string {
  const glob = withSlashes(written);
  return (glob.includes('/') ? glob : `**/${glob}`).replace(/\/$/, '/**');
}

/** Models also write a list, such as `*.ts,*.tsx`. */
export function globsIn(written = ''): string[] {
  return written.split(/[\s,]+(?=[*!])(?![^{]*\})/).filter(Boolean);
}

/** ripgrep's own --glob would bring ignored files back, so globs are applied to its hits, from any of `bases`. */
export function globFilter(globs: string[], bases: string[]): (file: string) => boolean {
  function anyOf(list: string[]) {
    const matchers = list.map((written) => {
      const base = bases.find((each) => isAbsolute(written) && isInside(written, each));
      const glob = fullGlob(base ? `./${relative(base, written)}` : written);
      // A plain name may be a folder's.
      return globMatcher(/\*[^/]*$/.test(glob) ? glob : `${glob}{,/**}`);
    });
    return (file: string) =>
      bases.some(
        (base) => isInside(file, base) && matchers.some((matches) => matches(withSlashes(relative(base, file)))),
      );
  }
  if (!globs.length) return () => true;
  const wanted = globs.filter((glob) => !glob.startsWith('!'));
  const isWanted = anyOf(wanted);
  const isUnwanted = anyOf(globs.filter((glob) => glob.startsWith('!')).map((glob) => glob.slice(1)));
  return (file) => (!wanted.length || isWanted(file)) && !isUnwanted(file);
}

/** A file type does respect ignore files, and spares ripgrep the files whose names cannot match. */
export function narrowing(globs: string[]): string[] {
  const names = globs.map((glob) => /^(?:[^!{}]*\/)?(\*\.[\w.,{}]+)$/.exec(glob)?.[1]);
  if (!names.length || !names.every(Boolean)) return [];
  return [...names.flatMap((name) => ['--type-add', `wanted:${name}`]), '--type', 'wanted'];
}
