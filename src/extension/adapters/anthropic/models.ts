import type { ModelInfo } from '@anthropic-ai/sdk/resources/models';
import { EFFORTS } from '../../../protocol/entries';
import type { ModelTraits } from '../../core/model';
import type { Provider } from './connection';

export const DEFAULT_MODEL = 'claude-opus-5-6';

/** A model's traits, and what else shapes a request to it. */
export interface Model extends ModelTraits {
  /** Its name in a request. */
  wireId: string;
  /** Its name in the table, whatever the spelling. */
  tableId?: string;
  /** A Claude model starts to answer soon, and takes no thinking but its own. */
  claude: boolean;
  thinks: boolean;
  caches: boolean;
  media: ('image' | 'document')[];
}

const CURRENT = {
  contextWindow: 1_000_000,
  maxTokens: 64_000,
  maxTokensCeiling: 128_000,
  efforts: [...EFFORTS],
  clearsToolResults: true,
  claude: true,
  thinks: true,
  caches: true,
  media: ['image', 'document'],
} satisfies Partial<Model>;
const GENERATION_4_6 = { ...CURRENT, efforts: EFFORTS.filter((effort) => effort !== 'xhigh') };
const GENERATION_4_5 = {
  ...CURRENT,
  contextWindow: 200_000,
  maxTokens: 32_000,
  maxTokensCeiling: 64_000,
  efforts: [],
  thinks: false,
};

/** As of January 2027, the newest of each line first. */
const TABLE: Model[] = [
  ...rows(CURRENT, 'opus-5-6 sonnet-5-6 haiku-5-5 fable-5-2 opus-5-5 sonnet-5-5 fable-5-1 opus-5 sonnet-5 fable-5'),
  ...rows(CURRENT, 'opus-4-8 opus-4-7 mythos-5-2 mythos-5-1 mythos-5'),
  ...rows(GENERATION_4_6, 'opus-4-6 sonnet-4-6'),
  ...rows(GENERATION_4_5, 'haiku-4-5 opus-4-5'),
];

/** What the picker offers where there is no Models API. */
export const OFFERED = ['opus', 'sonnet', 'haiku', 'fable', 'claude-opus-5-5'];

/** Older models have dated names on the clouds. */
const SPELLINGS: Record<string, Partial<Record<Provider, string>>> = {
  'claude-opus-4-6': { bedrock: 'claude-opus-4-6-v1' },
  'claude-haiku-4-5': { bedrock: 'claude-haiku-4-5-20251001-v1:0', vertex: 'claude-haiku-4-5@20251001' },
  'claude-opus-4-5': { bedrock: 'claude-opus-4-5-20251101-v1:0', vertex: 'claude-opus-4-5@20251101' },
};

function rows(traits: Omit<Model, 'id' | 'wireId' | 'label'>, names: string): Model[] {
  return names.split(' ').map((name) => {
    const [line = '', ...version] = name.split('-');
    const label = `${line.charAt(0).toUpperCase()}${line.slice(1)} ${version.join('.')}`;
    return { ...traits, id: `claude-${name}`, wireId: `claude-${name}`, tableId: `claude-${name}`, label };
  });
}

/** `sonnet` stands for the newest Sonnet, unless the person has pinned it. Any other name stands for itself. */
export function withoutAlias(name: string, pinned: Record<string, string | undefined> = {}): string {
  const bare = (text: string) => text.trim().replace(/\[1m\]$/i, '');
  const line = bare(name)
    .toLowerCase()
    .replace(/^(default|best|opusplan)$/, 'opus');
  if (!/^(opus|sonnet|haiku|fable)$/.test(line)) return bare(name);
  return bare(pinned[line] ?? TABLE.find(({ id }) => id.startsWith(`claude-${line}`))?.id ?? name);
}

/** Finds a model of the table under any cloud's or gateway's spelling, and keeps that spelling for requests. */
export function fromTable(name: string, provider: Provider): Model | undefined {
  const id = /claude-[a-z]+-\d+(?:[-.]\d{1,2}(?!\d))?/.exec(name)?.[0].replace('.', '-');
  const model = TABLE.find((each) => each.id === id);
  if (!model) return undefined;
  if (name !== model.id) return { ...model, id: name, wireId: name };
  const spelled = SPELLINGS[name]?.[provider] ?? name;
  return { ...model, wireId: provider === 'bedrock' ? `global.anthropic.${spelled}` : spelled };
}

/** A model that nothing is known about gets no more than every Claude model takes. */
export function unknownModel(id: string): Model {
  const limits = { maxTokens: 16_000, maxTokensCeiling: 16_000, clearsToolResults: false };
  return { ...GENERATION_4_5, ...limits, id, wireId: id, label: id, claude: /claude|^arn:/i.test(id) };
}

/** Leaves most of a small window to the prompt. */
export function withWindow(model: Model, contextWindow: number): Model {
  const maxTokens = Math.min(model.maxTokens, Math.ceil(contextWindow / 4));
  const maxTokensCeiling = Math.min(model.maxTokensCeiling, Math.ceil(contextWindow / 2));
  return { ...model, contextWindow, maxTokens, maxTokensCeiling };
}

/** Lays what the Models API says over `model`. Other servers give only some of these fields. */
export function withListing(model: Model, info: Partial<ModelInfo>): Model {
  const { capabilities: can, max_tokens, max_input_tokens, display_name } = info;
  const listed: Model = {
    ...model,
    label: display_name?.replace(/^Claude /, '') || model.label,
    ...(max_tokens && { maxTokens: Math.min(CURRENT.maxTokens, max_tokens), maxTokensCeiling: max_tokens }),
    ...(can?.effort && { efforts: EFFORTS.filter((effort) => can.effort.supported && can.effort[effort]?.supported) }),
    ...(can?.thinking?.types && { thinks: Boolean(can.thinking.types.adaptive?.supported) }),
    ...(can?.context_management && {
      clearsToolResults: Boolean(can.context_management.clear_tool_uses_20250919?.supported),
    }),
    ...(can?.image_input && {
      media: CURRENT.media.filter((kind) => (kind === 'image' ? can.image_input : can.pdf_input)?.supported),
    }),
  };
  return max_input_tokens ? withWindow(listed, max_input_tokens) : listed;
}
