import { count } from '../../protocol/format';
import { cell, useCell } from '../state/cell';
import { wantsCursor } from '../state/draft';
import { post } from '../state/host';
import { store, usePanel } from '../state/panel';
import { Button, Icon, once } from '../ui/controls';
import { baseName } from '../ui/paths';

const WORDS = {
  keep: { icon: 'check', verb: 'Kept' },
  undo: { icon: 'discard', verb: 'Undid' },
  restore: { icon: 'history', verb: 'Restored' },
};

const dismissed = cell(false);

// The same act on the same files leaves `lastAction` as it was, and shows only as fewer changes.
let before = store.state.get();
store.state.subscribe(() => {
  const now = store.state.get()!;
  if (JSON.stringify(now.lastAction) !== JSON.stringify(before?.lastAction)) dismissed.set(false);
  if (before && now.changes.length < before.changes.length) dismissed.set(false);
  before = now;
});

export function TakeBack() {
  const action = usePanel('lastAction');
  if (useCell(dismissed) || !action) return null;
  const { icon, verb } = WORDS[action.kind];
  const { paths } = action;
  const leave = (act: () => void) =>
    once(() => {
      act();
      wantsCursor.set(true);
    });
  return (
    <div className="tray tray-line take-back">
      <Icon name={icon} />
      <span role="status" className="clip grow">
        {verb} {paths.length === 1 ? baseName(paths[0]!) : count(paths.length, 'file')}
      </span>
      <Button look="quiet" className="accent" onClick={leave(() => post({ type: 'takeBack' }))}>
        Take Back
      </Button>
      <Button look="quiet" icon="close" label="Dismiss" onClick={leave(() => dismissed.set(true))} />
    </div>
  );
}
