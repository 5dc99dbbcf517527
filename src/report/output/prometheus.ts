// Prometheus's text format, as node_exporter's textfile collector reads it.
import { InputError } from '../../model/errors.ts';
import type { Labels, Metric } from '../document.ts';
import { printableLine } from '../escape.ts';

const LABEL_NAME = /^(?!__)[a-z_]\w*$/i;

/** `common` goes on every sample, so that the files of several clusters can lie side by side. */
export function toPrometheus(metrics: readonly Metric[], common: Labels = {}): string {
  const own = new Set(metrics.flatMap(({ samples }) => samples.flatMap(({ labels }) => Object.keys(labels))));
  const bad = Object.keys(common).find((name) => !LABEL_NAME.test(name) || own.has(name));
  if (bad !== undefined) {
    throw new InputError(
      'bad-label',
      `"${bad}" cannot be the name of an added label. Choose one like cluster.`,
    );
  }
  return metrics.map((metric) => family(metric, common)).join('');
}

function family({ name, help, samples }: Metric, common: Labels): string {
  // Two names that were cut or hidden may read alike, and a repeated series would void the whole file.
  const series = new Map<string, number>();
  for (const { labels, value } of samples) {
    const text = labelText({ ...common, ...labels });
    if (value !== null) series.set(text, (series.get(text) ?? 0) + value);
  }
  if (series.size === 0) return '';
  const metric = `slotscope_${name}`;
  const lines = [...series].map(
    ([labels, value]) => `${metric}${labels} ${value === Infinity ? '+Inf' : value}\n`,
  );
  return `# HELP ${metric} ${help}\n# TYPE ${metric} gauge\n${lines.join('')}`;
}

function labelText(labels: Labels): string {
  const pairs = Object.entries(labels).map(
    ([name, value]) => `${name}="${printableLine(value).replace(/["\\]/g, '\\$&')}"`,
  );
  return pairs.length > 0 ? `{${pairs.join(',')}}` : '';
}
