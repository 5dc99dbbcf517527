// Opens the JSON of `traffic` again, as far as a plan needs it. Every later release reads that much.
import { readSmallText } from '../io/small-text.ts';
import { InputError } from '../model/errors.ts';
import { SLOT_COUNT } from '../model/slots.ts';
import type { HotSlot, TrafficFigure, TrafficReport } from './result.ts';
import { TRAFFIC_FORMAT, TRAFFIC_VERSION } from './result.ts';

/** A `TrafficReport` is one too. */
export interface SavedTraffic extends Pick<
  TrafficReport,
  'source' | 'seconds' | 'redacted' | 'logs' | 'warnings'
> {
  verdict: { kind: string };
  hotSlots: Pick<HotSlot, 'slot' | 'busiest'>[];
  slots: Record<TrafficFigure, number[] | null>;
}

/** From a file, or from standard input for `-`. */
export async function readTraffic(path: string): Promise<SavedTraffic> {
  const refusal = (name: string, cause: string): InputError =>
    new InputError(
      'bad-traffic',
      `${name}: ${cause}. Save one with: slotscope traffic URL-OR-LOGS --out traffic.json`,
    );
  const { text, name } = await readSmallText(path, (file) =>
    refusal(file, 'this is too large for a traffic report'),
  );

  const v = await import('valibot');
  const json = v.safeParse(v.pipe(v.string(), v.parseJson()), text);
  const output = json.success ? json.output : undefined;
  if (!v.is(v.object({ format: v.literal(TRAFFIC_FORMAT), version: v.number() }), output))
    throw refusal(name, 'this is not a whole traffic report in JSON');
  if (output.version > TRAFFIC_VERSION) {
    const cause = `this traffic report has version ${output.version}, and this release reads up to ${TRAFFIC_VERSION}`;
    throw new InputError('newer-traffic', `${name}: ${cause}. Upgrade slotscope.`);
  }

  const amount = v.pipe(v.number(), v.minValue(0), v.maxValue(Number.MAX_SAFE_INTEGER));
  const perSlot = v.nullable(v.pipe(v.array(amount), v.length(SLOT_COUNT)));
  const hex = v.optional(v.string());
  const busiest = v.variant('kind', [
    v.object({
      kind: v.literal('key'),
      shareOfSlot: amount,
      key: v.string(),
      keyHex: hex,
      keyLength: v.optional(amount),
    }),
    v.object({
      kind: v.literal('tag'),
      shareOfSlot: amount,
      tag: v.string(),
      tagHex: hex,
      tagLength: v.optional(amount),
    }),
  ]);
  const schema = v.object({
    source: v.picklist(['cluster', 'log']),
    seconds: v.nullable(v.pipe(amount, v.gtValue(0))),
    redacted: v.boolean(),
    verdict: v.object({ kind: v.string() }),
    hotSlots: v.array(v.object({ slot: amount, busiest: v.nullable(busiest) })),
    slots: v.object({ commands: perSlot, cpuMicroseconds: perSlot, bytes: perSlot }),
    logs: v.array(v.object({ name: v.string(), commands: amount, seconds: amount })),
    warnings: v.array(v.object({ code: v.string(), message: v.string() })),
  });
  const parsed = v.safeParse(schema, output, { abortEarly: true });
  if (!parsed.success) throw refusal(name, `its ${v.getDotPath(parsed.issues[0])} is damaged`);
  return parsed.output;
}
