import './screens.css';
import { useState } from 'react';
import { post } from '../state/host';
import { usePanel } from '../state/panel';
import { Button, Callout, Icon, Link } from '../ui/controls';
import { Mark } from '../ui/mark';
import { TextInput } from '../ui/text-input';

const KEYS_PAGE = 'https://platform.claude.com/settings/keys';

export function Welcome() {
  const setup = usePanel('setup');
  const [apiKey, setApiKey] = useState('');
  const [typedUrl, setTypedUrl] = useState<string>();
  const baseUrl = typedUrl ?? setup.baseUrl;
  const ready = !setup.checking && (apiKey + baseUrl).trim() !== '';

  function connect() {
    const given = { apiKey: apiKey.trim(), baseUrl: baseUrl.trim() };
    if (ready)
      post({
        type: 'connect',
        setup: given.baseUrl ? { provider: 'server', ...given } : { provider: 'anthropic', apiKey: given.apiKey },
      });
  }

  return (
    <main className="screen">
      <Mark />
      <h1>Welcome to Reins</h1>
      <p>Give an Anthropic API key, the address of a server that speaks the Messages API, or both.</p>
      <div className="field">
        <label>
          API key
          <TextInput
            kind="password"
            code
            label="API key"
            placeholder="sk-ant-…"
            value={apiKey}
            onChange={setApiKey}
            onSubmit={connect}
          />
        </label>
        <small>
          Kept in the editor’s secret storage.{' '}
          <Link title={KEYS_PAGE} onOpen={() => post({ type: 'openLink', url: KEYS_PAGE })}>
            Get a key
          </Link>
        </small>
      </div>
      <div className="field">
        <label>
          Server address
          <TextInput
            code
            label="Server address"
            placeholder="https://api.anthropic.com"
            value={baseUrl}
            onChange={setTypedUrl}
            onSubmit={connect}
          />
        </label>
        <small>Leave it empty to use Anthropic.</small>
      </div>
      {setup.error && !setup.checking && <Callout level="error">{setup.error}</Callout>}
      <Button look="primary" className="wide" disabled={!ready} onClick={connect}>
        Connect
      </Button>
      {setup.canCancel && (
        <Button className="wide" onClick={() => post({ type: 'showChat' })}>
          Cancel
        </Button>
      )}
      {setup.checking && (
        <p role="status" className="line muted">
          <Icon name="loading" spin />
          Checking the connection…
        </p>
      )}
      <Callout level="info">
        Use is billed by the token to the key’s account. A Claude subscription does not cover it.
      </Callout>
    </main>
  );
}
