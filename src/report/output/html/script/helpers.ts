// What the page's scripts are handed. Each is embedded as its own source text, and may use nothing from outside its body.
import { formatBytes, formatCount, formatPercent } from '../../../../model/quantities.ts';

/** Reads what `pack` wrote into an attribute. */
async function unpack<Data>(text = ''): Promise<Data> {
  const packed = Uint8Array.from(atob(text), (byte) => byte.charCodeAt(0));
  return new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream('deflate'))).json();
}

/** Strings among the children become text, never markup. */
function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const HELPERS = { unpack, element, formatBytes, formatCount, formatPercent };

export type Helpers = typeof HELPERS;
