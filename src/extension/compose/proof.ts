import { readSmallText } from '../adapters/settings';
import type { Agent } from '../core/agent';
import { describeEvidence } from '../core/evidence-text';
import type { Feature } from '../core/feature';
import { checksFeature } from '../features/checks';
import { protectFeature } from '../features/checks/protect';
import { goalFeature } from '../features/evaluator/goal';
import { reviewFeature } from '../features/evaluator/review';
import { asSpecifier } from '../features/permissions/rules/globs';
import { Ripgrep } from '../features/search/ripgrep';
import { workingFolder } from '../features/shell/working-folder';
import type { Host } from '../host';
import { optional } from './mechanisms';
import type { Safety } from './safety';
import type { Undo } from './undo';

export interface Proof {
  features: Feature[];
  /** The evidence of the task so far, as plain text. */
  summary(agent: Agent): string | undefined;
}

export function composeProof(host: Host, { safety, undo }: { safety: Safety; undo: Undo }): Proof {
  const { history } = undo;
  const checks = checksFeature({
    settings: safety.settings,
    trusted: () => host.trusted(),
    named: host.proof?.checks ?? [],
    read: readSmallText,
    history,
    workingFolder,
  });
  const protect = protectFeature({
    lend: (lender) => safety.lend(lender),
    named: host.proof?.protect ?? [],
    ruleFor: (path) => `Edit(${asSpecifier(path)})`,
    async listFiles(cwd, signal) {
      const files: string[] = [];
      await new Ripgrep(host.ripgrep).run({ args: ['--files'], cwd, signal, onRecord: (file) => files.push(file) > 0 });
      return files;
    },
  });
  const sources = {
    history,
    workingDiff: (root: string, signal: AbortSignal) => undo.workingDiff(root, signal),
    evidence: checks.evidence,
    verify: checks.verify,
  };
  return {
    features: [
      protect,
      ...optional(host, 'checks', checks),
      ...optional(host, 'review', reviewFeature(sources), goalFeature(sources)),
    ],
    summary(agent) {
      const evidence = checks.evidence(agent);
      return evidence && describeEvidence(evidence, agent.roots);
    },
  };
}
