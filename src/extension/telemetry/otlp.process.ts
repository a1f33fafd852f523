// The OpenTelemetry SDK, in a process of its own. It reads the OTEL_* variables itself, shares no global with other
// extensions, and outlives Reins by as long as the last export takes.
import { ROOT_CONTEXT, type Span, SpanKind, SpanStatusCode, defaultTextMapGetter, trace } from '@opentelemetry/api';
import { W3CTraceContextPropagator } from '@opentelemetry/core';
import { OTLPTraceExporter as JsonExporter } from '@opentelemetry/exporter-trace-otlp-http';
import { OTLPTraceExporter as ProtobufExporter } from '@opentelemetry/exporter-trace-otlp-proto';
import { defaultResource, detectResources, envDetector, resourceFromAttributes } from '@opentelemetry/resources';
import { BasicTracerProvider, BatchSpanProcessor, type SpanExporter } from '@opentelemetry/sdk-trace-base';
import { version } from '../../../package.json';
import type { Order, Report } from './messages';
import { otlpSetting } from './settings';

/** For a collector that answers too slowly to run into the exporter's own timeout. */
const LAST_EXPORT_MS = 30_000;

const report = (message: Report) => void process.send?.(message, () => undefined);

const otlp = otlpSetting(process.env, 'PROTOCOL') === 'http/json' ? new JsonExporter() : new ProtobufExporter();
const exporter: SpanExporter = {
  export(spans, done) {
    otlp.export(spans, (result) => {
      const { code, error } = result;
      const cause: unknown = Object(error).code;
      // MLflow, for one, calls a request without spans a bad one. It has answered all the same.
      const isFine = !code || (!spans.length && cause === 400);
      report(isFine ? { type: 'exported' } : { type: 'failed', reason: error?.message || String(cause) });
      done(result);
    });
  },
  shutdown: () => otlp.shutdown(),
};
const provider = new BasicTracerProvider({
  resource: defaultResource()
    .merge(resourceFromAttributes({ 'service.name': 'reins', 'service.version': version }))
    .merge(detectResources({ detectors: [envDetector] })),
  spanProcessors: [new BatchSpanProcessor(exporter)],
});
const tracer = provider.getTracer('reins', version);
const caller = new W3CTraceContextPropagator().extract(
  ROOT_CONTEXT,
  { traceparent: process.env.TRACEPARENT, tracestate: process.env.TRACESTATE },
  defaultTextMapGetter,
);

/** A background agent begins below a span that has ended, so ended ones are kept, without their attributes. */
const conversations = new Map<string, Map<number, Span>>();

function leave(conversation: string): void {
  for (const span of conversations.get(conversation)?.values() ?? []) {
    if (span.isRecording()) span.setAttribute('reins.status', 'interrupted').end();
  }
  conversations.delete(conversation);
}

process.on('message', (order: Order) => {
  const { conversation } = order;
  const spans = conversations.get(conversation) ?? new Map<number, Span>();
  conversations.set(conversation, spans);
  if (order.type === 'open') {
    const { name, isClient, at, attributes } = order;
    const parent = spans.get(order.parent ?? -1);
    const options = { kind: isClient ? SpanKind.CLIENT : SpanKind.INTERNAL, startTime: new Date(at), attributes };
    spans.set(order.span, tracer.startSpan(name, options, parent ? trace.setSpan(ROOT_CONTEXT, parent) : caller));
  } else if (order.type === 'end') {
    const span = spans.get(order.span);
    if (!span) return;
    if (order.error) span.setStatus({ code: SpanStatusCode.ERROR, ...order.error });
    span.setAttributes(order.attributes).end(new Date(order.at));
    spans.set(order.span, trace.wrapSpanContext(span.spanContext()));
  } else {
    leave(conversation);
    const left = () => report({ type: 'left', conversation });
    provider.forceFlush().then(left, left);
  }
});

process.on('disconnect', () => {
  for (const conversation of conversations.keys()) leave(conversation);
  setTimeout(() => process.exit(), LAST_EXPORT_MS).unref();
  provider.shutdown().catch(() => undefined);
});

// An empty export, which the protocol allows, tells Reins whether the collector is worth waiting for at the end.
exporter.export([], () => undefined);
