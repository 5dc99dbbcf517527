// Colours, for light and dark. Owners use Okabe and Ito's palette and heat runs from blue to orange,
// which both hold up under colour blindness.

const COLOURS: Record<string, [light: string, dark: string]> = {
  page: ['#f4f5f7', '#0e1116'],
  card: ['#ffffff', '#171b22'],
  well: ['#f6f7f9', '#1e232c'],
  rule: ['#e2e5ea', '#2b323d'],
  ink: ['#191e27', '#e6e9ee'],
  muted: ['#5c6675', '#9aa4b2'],
  accent: ['#1764ab', '#7db7ee'],
  good: ['#00715a', '#4cc9a6'],
  warning: ['#9a5b00', '#f0b34a'],
  bad: ['#b93a0a', '#ff9066'],
};

/** Each is also a class that paints shapes. */
const PAINTS: typeof COLOURS = {
  main: ['#3b82c4', '#4f97d8'],
  faint: ['#aab4c2', '#5d6878'],
  peak: ['#e69f00', '#e6a92e'],
  alert: ['#d55e00', '#f07f35'],
  fair: COLOURS.ink,
  headroom: COLOURS.warning,
  limit: ['#a3123a', '#ff7d9c'],
  h0: ['#f6f7f9', '#11141a'],
  h1: ['#d8e6f4', '#18283b'],
  h2: ['#bfd7ed', '#1d3854'],
  h3: ['#a2c5e5', '#244c74'],
  h4: ['#6ba2d3', '#3472ab'],
  h5: ['#d9800f', '#d9822b'],
  h6: ['#b03a0c', '#ffc14d'],
  h7: ['#520a26', '#fff7d6'],
  o0: ['#0072b2', '#2b8ccc'],
  o1: ['#e69f00', '#e69f00'],
  o2: ['#009e73', '#009e73'],
  o3: ['#56b4e9', '#8fd0f5'],
  o4: ['#d55e00', '#d55e00'],
  // Kept away from the green, which it resembles under deuteranopia.
  o5: ['#cc79a7', '#cc79a7'],
  o6: ['#f0e442', '#f0e442'],
};

export function themeStyle(): string {
  const variables = (scheme: 0 | 1): string =>
    Object.entries({ ...COLOURS, ...PAINTS })
      .map(([name, values]) => `--${name}: ${values[scheme]};`)
      .join(' ');
  const paints = Object.keys(PAINTS).map(
    (name) => `.${name} { --paint: var(--${name}); fill: var(--paint); }`,
  );
  return `
:root { ${variables(0)} --mono: ui-monospace, SFMono-Regular, Menlo, Consolas, 'DejaVu Sans Mono', monospace; }
@media screen and (prefers-color-scheme: dark) { :root { color-scheme: dark; ${variables(1)} } }
.good { --tone: var(--good); } .warning { --tone: var(--warning); } .bad { --tone: var(--bad); } .muted { --tone: var(--muted); }
:is(span, strong, code):is(.good, .warning, .bad, .muted) { color: var(--tone); }
${paints.join('\n')}`;
}
