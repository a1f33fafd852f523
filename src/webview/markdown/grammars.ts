// Each grammar is a file of the package, loaded on first use. Kindred languages share one to keep the package small.
const GRAMMARS = {
  tsx: { load: () => import('shiki/langs/tsx.mjs'), also: 'ts typescript mts cts js javascript mjs cjs jsx' },
  json: { load: () => import('shiki/langs/json.mjs'), also: 'jsonc json5 jsonl' },
  python: { load: () => import('shiki/langs/python.mjs'), also: 'py' },
  shellscript: { load: () => import('shiki/langs/shellscript.mjs'), also: 'sh bash zsh shell' },
  go: { load: () => import('shiki/langs/go.mjs'), also: 'golang' },
  rust: { load: () => import('shiki/langs/rust.mjs'), also: 'rs' },
  java: { load: () => import('shiki/langs/java.mjs') },
  kotlin: { load: () => import('shiki/langs/kotlin.mjs'), also: 'kt' },
  c: { load: () => import('shiki/langs/c.mjs'), also: 'h cpp c++ hpp' },
  csharp: { load: () => import('shiki/langs/csharp.mjs'), also: 'cs c#' },
  css: { load: () => import('shiki/langs/css.mjs'), also: 'scss less' },
  xml: { load: () => import('shiki/langs/xml.mjs'), also: 'html svg' },
  yaml: { load: () => import('shiki/langs/yaml.mjs'), also: 'yml' },
  toml: { load: () => import('shiki/langs/toml.mjs') },
  sql: { load: () => import('shiki/langs/sql.mjs') },
  diff: { load: () => import('shiki/langs/diff.mjs'), also: 'patch' },
  docker: { load: () => import('shiki/langs/docker.mjs'), also: 'dockerfile' },
};

export function grammarFor(language: string) {
  for (const [name, grammar] of Object.entries(GRAMMARS)) {
    const others = 'also' in grammar ? grammar.also.split(' ') : [];
    if (name === language || others.includes(language)) return { name, load: grammar.load };
  }
  return undefined;
}

export type Grammar = NonNullable<ReturnType<typeof grammarFor>>;
