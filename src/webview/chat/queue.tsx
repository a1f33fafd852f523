import { wantsCursor } from '../state/draft';
import { post } from '../state/host';
import { usePanel } from '../state/panel';
import { Button, Icon } from '../ui/controls';

export function Queue() {
  const queue = usePanel('queue');
  if (queue.length === 0) return null;
  return (
    <ul className="tray queue" aria-label="Queue">
      {queue.map(({ id, text }) => (
        <li key={id} className="tray-line" title={text.slice(0, 1000)}>
          <Icon name="history" />
          <span className="clip grow">{text.slice(0, 300)}</span>
          <Button
            look="quiet"
            icon="close"
            label="Remove from queue"
            onClick={({ detail }) => {
              if (detail > 1) return;
              post({ type: 'withdraw', id });
              wantsCursor.set(true);
            }}
          />
        </li>
      ))}
    </ul>
  );
}
