import { usePanel } from '../state/panel';
import { Link } from '../ui/controls';
import { baseName, folderOf, shortPath } from '../ui/paths';
import { Visible } from '../ui/visible';

/** The name, then the folder in what room is left, as the editor's own lists show a file. */
export function FileName({ path, onOpen }: { path: string; onOpen?: () => void }) {
  const name = <Visible text={baseName(path)} />;
  return (
    <span className="file-name clip grow" title={path}>
      {onOpen ? (
        <Link title={path} onOpen={onOpen}>
          {name}
        </Link>
      ) : (
        <span>{name}</span>
      )}
      <span className="muted">{folderOf(shortPath(path, usePanel('roots')))}</span>
    </span>
  );
}
