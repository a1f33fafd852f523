import type { Mode } from '../../protocol/approvals';
import type { Choices, Effort } from '../../protocol/entries';
import { wantsCursor } from '../state/draft';
import { post } from '../state/host';
import { usePanel } from '../state/panel';
import { Button } from '../ui/controls';
import { Picker } from '../ui/picker';

export const MODE_TEXTS: Record<Mode, { label: string; description: string }> = {
  default: { label: 'Ask first', description: 'Edits and commands wait for your approval.' },
  acceptEdits: { label: 'Edit freely', description: 'Workspace edits and sandboxed commands run unasked.' },
  plan: { label: 'Plan only', description: 'Reins reads and plans. Nothing changes.' },
  auto: { label: 'Auto', description: 'A small model approves for you, and asks when in doubt.' },
  dontAsk: { label: 'Never ask', description: 'Whatever would need your approval is denied.' },
  bypassPermissions: { label: 'Bypass permissions', description: 'Everything runs unasked. Deny rules still hold.' },
};

const EFFORTS: Record<Effort, string> = { low: 'Low', medium: 'Medium', high: 'High', xhigh: 'Extra high', max: 'Max' };

function choose(choices: Partial<Choices>) {
  post({ type: 'choose', choices });
  wantsCursor.set(true);
}

export function ModePicker() {
  const { mode } = usePanel('choices');
  const options = usePanel('modes').map((id) => ({
    ...MODE_TEXTS[id],
    checked: id === mode,
    onPick: () => choose({ mode: id }),
  }));
  return (
    <Picker
      name="Mode"
      className={mode === 'bypassPermissions' ? 'caution' : ''}
      current={MODE_TEXTS[mode].label}
      groups={[{ name: 'Mode', options }]}
    />
  );
}

export function ModelPicker() {
  const { model, effort } = usePanel('choices');
  const listed = usePanel('models');
  const current = listed.find(({ id }) => id === model) ?? { id: model, label: model, efforts: [] as Effort[] };
  const models = (listed.includes(current) ? listed : [current, ...listed]).map(({ id, label }) => ({
    label,
    checked: id === model,
    onPick: () => choose({ model: id }),
  }));
  const efforts = current.efforts.map((id) => ({
    label: EFFORTS[id],
    checked: id === (effort ?? 'high'),
    onPick: () => choose({ effort: id }),
  }));
  return (
    <Picker
      name="Model"
      current={effort && current.efforts.includes(effort) ? `${current.label} · ${EFFORTS[effort]}` : current.label}
      groups={[
        { name: 'Model', options: models },
        ...(efforts.length > 0 ? [{ name: 'Effort', options: efforts }] : []),
      ]}
    />
  );
}

export function SandboxState() {
  const sandbox = usePanel('sandbox');
  const name = sandbox ? `Sandbox ${sandbox.on ? 'on' : 'off'}` : 'Permissions';
  return (
    <Button
      look="quiet"
      className={sandbox?.on === false ? 'caution' : ''}
      icon={sandbox?.on === false ? 'warning' : 'shield'}
      aria-label={name}
      title={[name, sandbox?.detail, 'Show permissions'].filter(Boolean).join('\n')}
      onClick={() => post({ type: 'remedy', remedy: 'permissions' })}
    >
      <span className={sandbox?.on === false ? undefined : 'wide-only'}>{name}</span>
    </Button>
  );
}
