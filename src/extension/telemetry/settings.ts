import { basename } from 'node:path';
import { variablesIn } from '../adapters/shell/environment';
import type { SettingsFile } from '../core/settings';

export type Variables = Record<string, string | undefined>;

const PASSED_ON = /^(OTEL_\w+|TRACEPARENT|TRACESTATE|NODE_EXTRA_CA_CERTS|SystemRoot)$/i;

/** A setting for traces, or else the one for all signals. */
export function otlpSetting(variables: Variables, name: string): string | undefined {
  return (
    variables[`OTEL_EXPORTER_OTLP_TRACES_${name}`]?.trim() ||
    variables[`OTEL_EXPORTER_OTLP_${name}`]?.trim() ||
    undefined
  );
}

/**
 * What the exporter goes by, or undefined while tracing is off. No project has a say, trusted or not, and consent that
 * was given to another program in its own settings does not count.
 */
export function tracingVariables(inherited: Variables, files: SettingsFile[]): Variables | undefined {
  const own = files.filter(
    ({ scope, anchor }) => ['user', 'managed'].includes(scope) && !/^\.?claude/i.test(basename(anchor)),
  );
  const names = Object.keys(inherited);
  const given = variablesIn(own, false);
  const variables: Variables = Object.fromEntries(
    [...names, ...Object.keys(given)]
      .filter((name) => PASSED_ON.test(name))
      .map((name) => [name, given[name] ?? inherited[name]]),
  );
  const exporters = variables.OTEL_TRACES_EXPORTER?.toLowerCase().match(/\w+/g);
  const isWanted = exporters ? exporters.includes('otlp') : otlpSetting(variables, 'ENDPOINT') !== undefined;
  return isWanted && variables.OTEL_SDK_DISABLED?.trim().toLowerCase() !== 'true' ? variables : undefined;
}
