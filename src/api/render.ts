export { printable } from '../report/escape.js';
export { createRedactor, redactProfile } from '../report/redact.js';
export type { Format, RenderOptions } from '../report/render.js';
export { formatOfPath, FORMATS, render } from '../report/render.js';
export type { Result } from '../report/views.js';
