import './screens.css';
import { useState } from 'react';
import type { Setup } from '../../protocol/setup';
import { post } from '../state/host';
import { usePanel } from '../state/panel';
import { Button, Callout, Icon, Link } from '../ui/controls';
import { Mark } from '../ui/mark';
import { TextInput } from '../ui/text-input';
import { PROVIDERS } from './providers';
import { backToChat } from './sheet';

const KEYS_PAGE = 'https://platform.claude.com/settings/keys';

export function Welcome() {
  const setup = usePanel('setup');
  const [provider, setProvider] = useState<Setup['provider']>(setup.baseUrl ? 'server' : 'anthropic');
  // Kept apart by provider, so that a key typed for one is never sent to another.
  const [typed, setTyped] = useState<Record<string, string>>({ 'server baseUrl': setup.baseUrl });
  const { fields, note } = PROVIDERS[provider];
  const valueOf = (name: string) => typed[`${provider} ${name}`] ?? '';
  const ready = !setup.checking && fields.every(({ name, required }) => !required || valueOf(name).trim());

  function connect() {
    const given = Object.fromEntries(fields.map(({ name }) => [name, valueOf(name).trim()]));
    if (ready) post({ type: 'connect', setup: { provider, ...given } as Setup });
  }

  return (
    <main className="screen">
      <Mark />
      <h1>Welcome to Reins</h1>
      <fieldset className="providers">
        <legend>Where does your model run?</legend>
        {(Object.keys(PROVIDERS) as Setup['provider'][]).map((id) => (
          <label key={id}>
            <input type="radio" name="provider" checked={id === provider} onChange={() => setProvider(id)} />
            {PROVIDERS[id].label}
          </label>
        ))}
      </fieldset>
      {fields.map(({ name, label, placeholder, help }) => (
        <div key={`${provider} ${name}`} className="field">
          <label>
            {label}
            <TextInput
              kind={name === 'apiKey' ? 'password' : 'line'}
              code
              label={label}
              placeholder={placeholder}
              value={valueOf(name)}
              onChange={(value) => setTyped({ ...typed, [`${provider} ${name}`]: value })}
              onSubmit={connect}
            />
          </label>
          {name === 'apiKey' && (
            <small>
              {help} Kept in the editor’s secret storage.{' '}
              {provider === 'anthropic' && (
                <Link title={KEYS_PAGE} onOpen={() => post({ type: 'openLink', url: KEYS_PAGE })}>
                  Get a key
                </Link>
              )}
            </small>
          )}
        </div>
      ))}
      {setup.error && !setup.checking && <Callout level="error">{setup.error}</Callout>}
      <Button look="primary" className="wide" disabled={!ready} onClick={connect}>
        Connect
      </Button>
      {setup.canCancel && (
        <Button className="wide" onClick={backToChat}>
          Cancel
        </Button>
      )}
      {setup.checking && (
        <p role="status" className="line muted">
          <Icon name="loading" spin />
          Checking the connection…
        </p>
      )}
      <Callout level="info">{note}</Callout>
    </main>
  );
}
