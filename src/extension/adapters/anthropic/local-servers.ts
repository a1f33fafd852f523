import { isRefusal } from './faults';
import type { Sdk } from './sdk';

const TIMEOUT_MS = 15_000;
const LOADING_TIMEOUT_MS = 5 * 60_000;

export interface Served {
  window: number | undefined;
  vision: boolean;
}

/**
 * The window that a local server really gives a model, often far less than the model could take. The Messages API has
 * no place for it, so each kind of server is asked in its own way.
 */
export async function askLocalServer(sdk: Sdk, model: string): Promise<Served | undefined> {
  for (const ask of [llamaCpp, ollama, lmStudio]) {
    const served = await ask(sdk, model).catch((error: unknown) => {
      if (!isRefusal(error) || error.status === 503) throw error;
    });
    if (served) return served;
  }
  return undefined;
}

async function llamaCpp(sdk: Sdk, model: string): Promise<Served | undefined> {
  type Props = { default_generation_settings?: { n_ctx?: number }; modalities?: { vision?: boolean } } | undefined;
  const props = await sdk.get<Props>('/props', { query: { model }, timeout: LOADING_TIMEOUT_MS });
  const settings = props?.default_generation_settings;
  return settings && { window: settings.n_ctx, vision: Boolean(props.modalities?.vision) };
}

/** Ollama cuts a long prompt without a word, and settles on a window only as it loads the model. */
async function ollama(sdk: Sdk, model: string): Promise<Served | undefined> {
  type Running = { models?: { name: string; context_length?: number }[] } | undefined;
  const running = async () => (await sdk.get<Running>('/api/ps', { timeout: TIMEOUT_MS }))?.models;
  if (!(await running())) return undefined;
  await sdk.post('/api/generate', { body: { model, stream: false }, timeout: LOADING_TIMEOUT_MS });
  const loaded = (await running())?.find(({ name }) => name === model || name === `${model}:latest`);
  const shown = await sdk.post<{ capabilities?: string[] }>('/api/show', { body: { model }, timeout: TIMEOUT_MS });
  return { window: loaded?.context_length, vision: Boolean(shown.capabilities?.includes('vision')) };
}

async function lmStudio(sdk: Sdk, model: string): Promise<Served | undefined> {
  type Models = { data?: { id: string; type?: string; loaded_context_length?: number }[] } | undefined;
  const found = (await sdk.get<Models>('/api/v0/models', { timeout: TIMEOUT_MS }))?.data?.find(
    ({ id }) => id === model,
  );
  return found && { window: found.loaded_context_length, vision: found.type === 'vlm' };
}
