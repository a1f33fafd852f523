import type { ModelTraits } from '../../core/model';

export const DEFAULT_MODEL = 'claude-opus-5-6';
export const SMALL_MODEL = 'claude-haiku-5-5';

const CURRENT: Omit<ModelTraits, 'id' | 'label'> = {
  contextWindow: 1_000_000,
  maxTokens: 64_000,
  maxTokensCeiling: 128_000,
  efforts: ['low', 'medium', 'high', 'xhigh', 'max'],
  clearsToolResults: false,
};

/** As of January 2027. */
export const KNOWN_MODELS: ModelTraits[] = [
  { id: DEFAULT_MODEL, label: 'Opus 5.6', ...CURRENT },
  { id: 'claude-sonnet-5-6', label: 'Sonnet 5.6', ...CURRENT },
  { id: SMALL_MODEL, label: 'Haiku 5.5', ...CURRENT },
  { id: 'claude-fable-5-2', label: 'Fable 5.2', ...CURRENT },
  { id: 'claude-opus-5-5', label: 'Opus 5.5', ...CURRENT },
];

/** A model that is not known gets only what every server takes. */
export function traitsOf(id: string): ModelTraits {
  const plain = {
    contextWindow: 200_000,
    maxTokens: 16_000,
    maxTokensCeiling: 16_000,
    efforts: [],
    clearsToolResults: false,
  };
  return KNOWN_MODELS.find((model) => model.id === id) ?? { id, label: id, ...plain };
}
