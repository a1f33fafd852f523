// What the welcome screen asks for, for each way to reach a model.
import type { Setup } from '../../protocol/setup';

interface Field<Name> {
  name: Name;
  label: string;
  placeholder?: string;
  help?: string;
  required?: true;
}

type Providers = {
  [Each in Setup as Each['provider']]: {
    label: string;
    fields: Field<Exclude<keyof Each, 'provider'>>[];
    note: string;
  };
};

export const PROVIDERS: Providers = {
  anthropic: {
    label: 'Anthropic',
    fields: [{ name: 'apiKey', label: 'API key', placeholder: 'sk-ant-…', required: true }],
    note: 'Use is billed by the token to the key’s account. A Claude subscription does not cover it.',
  },
  server: {
    label: 'Own server',
    fields: [
      { name: 'baseUrl', label: 'Server address', placeholder: 'http://localhost:8080', required: true },
      { name: 'apiKey', label: 'API key', help: 'Leave it empty if the server needs none.' },
    ],
    note: 'A gateway or a local server that speaks the Messages API, such as llama.cpp, Ollama or LM Studio.',
  },
  bedrock: {
    label: 'Bedrock',
    fields: [
      { name: 'region', label: 'Region', placeholder: 'us-east-1', required: true },
      { name: 'profile', label: 'AWS profile', placeholder: 'default' },
      { name: 'apiKey', label: 'API key', help: 'Leave it empty to sign with the profile.' },
    ],
    note: 'Use is billed to your AWS account.',
  },
  vertex: {
    label: 'Vertex',
    fields: [
      { name: 'project', label: 'Project ID', placeholder: 'my-project', required: true },
      { name: 'region', label: 'Region', placeholder: 'global' },
    ],
    note: 'Sign in first with “gcloud auth application-default login”. Use is billed to the project.',
  },
  foundry: {
    label: 'Foundry',
    fields: [
      { name: 'resource', label: 'Resource name', placeholder: 'my-resource', required: true },
      { name: 'apiKey', label: 'API key' },
    ],
    note: 'Models go by the names of your deployments. Use is billed to your Azure subscription.',
  },
};
