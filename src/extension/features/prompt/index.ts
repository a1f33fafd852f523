import type { Feature } from '../../core/feature';
import system from './system.md';

export function promptFeature(): Feature {
  return {
    prompt: ({ roots: [first, ...others] }) =>
      [
        system,
        `Workspace: ${first} (relative paths start here)`,
        ...others.map((root) => `Also open: ${root}`),
        `Platform: ${process.platform}. Date: ${new Date().toISOString().slice(0, 10)}.`,
      ].join('\n'),
  };
}
