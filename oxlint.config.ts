import type { OxlintOverride } from 'oxlint';
import { defineConfig } from 'oxlint';

/** What each folder of src/ may import, so that data flows one way. docs/architecture.md draws it. */
const BASE = ['model', 'servers', 'io', 'profile'];
const READING = [...BASE, 'kernel', 'formats', 'scan'];
const QUESTIONS = [...BASE, 'topology', 'analysis', 'capacity', 'traffic', 'plan'];
const IMPORTS: Record<string, string[]> = {
  model: [],
  servers: ['model'],
  io: ['model'],
  profile: BASE,
  kernel: BASE,
  formats: [...READING, 'topology', 'traffic'],
  scan: [...BASE, 'kernel'],
  bench: READING,
  topology: BASE,
  analysis: [...BASE, 'topology'],
  capacity: [...BASE, 'topology', 'analysis'],
  traffic: [...BASE, 'topology'],
  plan: QUESTIONS,
  live: [...READING, ...QUESTIONS],
  report: BASE,
  split: [...READING, 'topology'],
  keys: [...READING, 'topology'],
  diff: [...BASE, 'topology', 'analysis'],
};

function importRule(folder: string, allowed: string[]): OxlintOverride {
  const others = [...Object.keys(IMPORTS), 'cli'].filter(
    (name) => name !== folder && !allowed.includes(name),
  );
  const pattern = {
    regex: `^(\\.\\./)+(${others.join('|')})/`,
    // Reports are made from the types of results, and from none of the code that computes them.
    allowTypeImports: folder === 'report',
    message: 'See docs/architecture.md for the direction of imports.',
  };
  return {
    files: [`src/${folder}/**`],
    rules: { 'no-restricted-imports': ['error', { patterns: [pattern] }] },
  };
}

export default defineConfig({
  plugins: ['typescript', 'unicorn', 'oxc', 'import', 'vitest'],
  categories: { correctness: 'error' },
  rules: {
    'import/no-cycle': ['error', { ignoreTypes: false }],
    'typescript/no-explicit-any': 'error',
    // A fast-check property that is not awaited cannot fail its test.
    'typescript/no-floating-promises': 'error',
    eqeqeq: 'error',
    'prefer-const': 'error',
    'vitest/expect-expect': ['error', { assertFunctionNames: ['expect', 'expect*'] }],
    'vitest/require-to-throw-message': 'off',
    'vitest/valid-expect': ['error', { maxArgs: 2 }],
  },
  overrides: [
    {
      files: ['src/**', 'assembly/**'],
      rules: { 'typescript/explicit-function-return-type': ['error', { allowExpressions: true }] },
    },
    {
      files: ['assembly/**'],
      rules: { 'no-loss-of-precision': 'off', 'typescript/no-extraneous-class': 'off' },
    },
    ...Object.entries(IMPORTS).map(([folder, allowed]) => importRule(folder, allowed)),
    // A worker's entry point, like the command's, puts the parts together.
    { files: ['src/scan/worker.ts'], rules: { 'no-restricted-imports': 'off' } },
  ],
});
