// Text on the page. A node or a slot that it names leads to the map, and a long node name is shortened.
import type { ComponentChildren, VNode } from 'preact';
import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import { SLOT_COUNT } from '../../../model/slots.ts';
import type { Text } from '../../document.ts';
import { runsOf } from '../../document.ts';
import type { NodeNames } from '../../node-names.ts';
import { ADDRESS, FULL_NAMES } from '../../node-names.ts';
import { textWidth } from './fit.ts';

export interface Places {
  names: NodeNames;
  /** The labels of the nodes on the slot map. Absent if the page has no map. */
  onMap?: ReadonlySet<string>;
}

export const PagePlaces = createContext<Places>({ names: FULL_NAMES });

/** In a sentence, code of up to this many characters stays on one line. */
const SHORT_CODE = 20;
const SLOT = /\b[Ss]lot \d+\b(?![,.]\d)/;
const SIZE = /\b[\d.]+ (?:[KMGTP]i)?B\b/;
/** Splits a text so that every second part is a slot or a size, or may name a node. */
const REFERENCE = new RegExp(`(${SLOT.source}|${SIZE.source}|${ADDRESS.source})`);

export function useShortName(): NodeNames['shorten'] {
  return useContext(PagePlaces).names.shorten;
}

/** The page's script reads the slot from the link's text. */
export function SlotLink({ text }: { text: string }): VNode {
  const isOnMap = useContext(PagePlaces).onMap && Number(/\d+/.exec(text)) < SLOT_COUNT;
  return isOnMap ? (
    <a href="#slot-map" class="slot">
      {text}
    </a>
  ) : (
    <>{text}</>
  );
}

function linked(text: string, { names, onMap }: Places): ComponentChildren {
  return text.split(REFERENCE).map((part, index) => {
    if (index % 2 === 0) return part;
    if (SLOT.test(part)) return <SlotLink text={part} />;
    if (SIZE.test(part)) return part === text ? part : <span class="whole">{part}</span>;
    const short = names.shorten(part);
    const title = short === part ? undefined : part;
    if (onMap?.has(part)) {
      return (
        <a href="#slot-map" title={title}>
          {short}
        </a>
      );
    }
    return title ? <abbr title={title}>{short}</abbr> : part;
  });
}

/** `unlinked` is for text inside a control, where a link cannot be. */
export function Inline({ text, unlinked }: { text: Text; unlinked?: boolean }): VNode {
  const { names, onMap } = useContext(PagePlaces);
  const runs = runsOf(text).map((run): ComponentChildren => {
    const Tag = run.code ? 'code' : run.strong ? 'strong' : run.tone && 'span';
    const content = run.code ? run.text : linked(run.text, { names, onMap: unlinked ? undefined : onMap });
    const staysWhole = run.code && Array.isArray(text) && textWidth(run.text) <= SHORT_CODE;
    return Tag ? <Tag class={run.tone ?? (staysWhole ? 'whole' : undefined)}>{content}</Tag> : content;
  });
  return <>{runs}</>;
}
