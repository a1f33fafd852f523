import { compose } from '../state/draft';
import { usePanel } from '../state/panel';
import { Button } from '../ui/controls';
import { Mark } from '../ui/mark';
import { MODE_TEXTS } from '../composer/choices';

const STARTERS = [
  { icon: 'book', text: 'Explain this project' },
  { icon: 'beaker', text: 'Fix the failing tests' },
  { icon: 'git-compare', text: 'Review my changes' },
];

export function EmptyChat() {
  const { mode } = usePanel('choices');
  return (
    <div className="empty">
      <Mark />
      <h1>What shall we work on?</h1>
      <p className="muted">{MODE_TEXTS[mode].description}</p>
      <div className="starters">
        {STARTERS.map(({ icon, text }) => (
          <Button key={text} look="quiet" icon={icon} onClick={() => compose({ text })}>
            {text}
          </Button>
        ))}
      </div>
      <p className="muted small">
        To ask about some code, select it, right-click and choose Ask Agent About Selection.
      </p>
    </div>
  );
}
