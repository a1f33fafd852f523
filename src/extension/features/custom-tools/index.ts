import type { PageItem, PageSection } from '../../../protocol/pages';
import type { Agent } from '../../core/agent';
import type { Documents, Found } from '../../core/documents';
import { messageOf } from '../../core/errors';
import type { Feature } from '../../core/feature';
import type { Tool } from '../../core/tool';
import type { Standing, Trust, Trustee } from '../../core/trust';

const KIND = 'custom tools';
const WAITING: Record<Exclude<Standing, 'trusted'>, string> = {
  untrusted: 'This folder is not trusted.',
  changed: 'It is new or has changed since you trusted this folder.',
};

const trustee = ({ name, real, fields }: Found): Trustee => ({
  label: `${name}: ${JSON.stringify(fields.command)}`,
  definition: [real, fields.name, fields.command, fields.arguments],
});

/** Tools that a file defines, and those that `registered` gives for other extensions. */
export function customToolsFeature(documents: Documents, trust: Trust, registered: () => Tool[]) {
  let tools: Map<string, Tool> | undefined;
  const told = new Set<string>();

  /** With a signal, it asks the person about what has changed. */
  async function load(agent: Agent, signal?: AbortSignal) {
    const all = await documents.all('tools', agent.conversation.lead.roots);
    // Claude Code has no such folder, so what people keep in one is something else.
    const files = all.filter(({ path, fields }) => fields.command || !/[\\/]\.claude[\\/]tools[\\/]/.test(path));
    const supplied = files.filter(({ scope, fields }) => scope === 'project' && fields.command);
    const items = supplied.map(trustee);
    const standings = signal ? await trust.confirm(KIND, items, agent, signal) : trust.standings(KIND, items);
    const found = new Map<string, Tool>();
    const listed: PageItem[] = [];
    for (const file of files.filter(({ name }) => !/(^|\/)readme$/i.test(name))) {
      const item = { label: file.name, file: { path: file.path } };
      const standing = standings[supplied.indexOf(file)] ?? 'trusted';
      if (standing !== 'trusted') {
        listed.push({ ...item, state: 'off', detail: WAITING[standing] });
        continue;
      }
      try {
        const custom = await (await import('./definition')).customToolIn(file);
        if (found.has(custom.name)) throw new Error(`Another tool named ${custom.name} comes first.`);
        found.set(custom.name, (await import('./command-tool')).commandTool(custom, file.path));
        listed.push({ ...item, label: custom.name, state: 'ok', detail: agent.mask(custom.words.join(' ')) });
      } catch (error) {
        listed.push({ ...item, state: 'error', detail: messageOf(error) });
      }
    }
    return { found, listed };
  }

  const others = () => registered().filter(({ name }) => !tools?.has(name));

  const feature: Feature = {
    deferred: () => [...(tools?.values() ?? []), ...others()],
    async beforeStep(agent, signal) {
      if (tools && !agent.inbox.wantsReply) return;
      const { found, listed } = await load(agent, signal);
      tools = found;
      for (const { state, file, detail } of listed) {
        const text = `The tool in ${file?.path} is not used. ${detail}`;
        if (state === 'error' && !told.has(text) && told.add(text)) agent.notify({ level: 'warning', text });
      }
    },
    // After a reload, a call may wait for its approval before any step.
    async admitCall(call, agent) {
      if (!agent.tools.has(call.name)) tools ??= (await load(agent)).found;
      return call;
    },
  };

  async function inventory(agent: Agent): Promise<PageSection> {
    const extensions = others().map(({ name }): PageItem => ({
      label: name,
      state: 'ok',
      detail: 'From an extension',
    }));
    const items = [...(await load(agent)).listed, ...extensions];
    return { title: 'Custom tools', empty: 'None in .reins/tools or ~/.reins/tools.', items };
  }

  return { feature, inventory };
}
