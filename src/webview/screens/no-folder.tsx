import './screens.css';
import { post } from '../state/host';
import { Button } from '../ui/controls';
import { Mark } from '../ui/mark';

export function NoFolder() {
  return (
    <main className="screen">
      <Mark />
      <h1>Open a folder to begin</h1>
      <p>Reins reads and changes the files of a project, so it needs an open folder.</p>
      <Button look="primary" className="wide" onClick={() => post({ type: 'remedy', remedy: 'openFolder' })}>
        Open Folder
      </Button>
    </main>
  );
}
