import * as vscode from 'vscode';
import type { Tool } from '../core/tool';
import { type ToolRegistration, registeredTool } from '../features/custom-tools/registered';

const tools = new Map<string, Tool>();

export const registeredTools = (): Tool[] => [...tools.values()];

/** What other extensions get from activating Reins. docs/custom-tools.md describes it. */
export const reinsApi = {
  version: 1,
  registerTool(registration: ToolRegistration): vscode.Disposable {
    const tool = registeredTool(registration);
    if (tools.has(tool.name)) throw new Error(`A tool named ${tool.name} is registered already.`);
    tools.set(tool.name, tool);
    return new vscode.Disposable(() => tools.get(tool.name) === tool && tools.delete(tool.name));
  },
};
