import type { Mode } from '../../protocol/approvals';
import type { Choices } from '../../protocol/entries';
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

function choose(choices: Partial<Choices>) {
  post({ type: 'choose', choices });
  wantsCursor.set(true);
}

export function ModePicker() {
  const { mode } = usePanel('choices');
  return (
    <Picker
      name="Mode"
      className={mode === 'bypassPermissions' ? 'caution' : ''}
      value={mode}
      options={usePanel('modes').map((id) => ({ id, ...MODE_TEXTS[id] }))}
      onPick={(picked) => choose({ mode: picked })}
    />
  );
}

export function ModelPicker() {
  const { model } = usePanel('choices');
  const models = usePanel('models');
  return (
    <Picker
      name="Model"
      value={model}
      options={models.some(({ id }) => id === model) ? models : [{ id: model, label: model }, ...models]}
      onPick={(picked) => choose({ model: picked })}
    />
  );
}

export function SandboxState() {
  const sandbox = usePanel('sandbox');
  return (
    <Button
      look="quiet"
      className={sandbox?.on === false ? 'caution' : ''}
      icon={sandbox?.on === false ? 'warning' : 'shield'}
      title={[sandbox?.detail, 'Show permissions'].filter(Boolean).join('\n')}
      onClick={() => post({ type: 'remedy', remedy: 'permissions' })}
    >
      {sandbox ? `Sandbox ${sandbox.on ? 'on' : 'off'}` : 'Permissions'}
    </Button>
  );
}
