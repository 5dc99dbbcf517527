import { MAX_COLUMNS } from '../../model/limits.ts';
import { findName, meaningOf, type Role } from '../names.ts';
import type { JsonDialect } from './dialect.ts';

/** Which field holds what. Exporters leave out empty fields, so any record may bring a new one. */
export class Fields {
  readonly names: Partial<Record<Role, string>> = {};
  readonly seen = new Set<string>();

  readonly #options: JsonDialect['options'];

  constructor(options: JsonDialect['options']) {
    this.#options = options;
  }

  learn(record: Record<string, unknown>): void {
    let fresh: string[] | undefined;
    for (const name in record) {
      if (this.seen.has(name) || record[name] === null || this.seen.size >= MAX_COLUMNS) continue;
      this.seen.add(name);
      if (typeof record[name] !== 'object') (fresh ??= []).push(name);
    }
    if (!fresh) return;
    const meanings = fresh.flatMap((name) => {
      const meaning = this.#meaningOf(name);
      return meaning ? [{ name, ...meaning }] : [];
    });
    for (const { name, role } of meanings.sort((a, b) => a.rank - b.rank)) this.names[role] ??= name;
  }

  #meaningOf(name: string): { role: Role; rank: number } | undefined {
    const named = { key: this.#options.keyColumn, bytes: this.#options.sizeColumn };
    for (const role of ['key', 'bytes'] as const) {
      const wanted = named[role];
      if (typeof wanted === 'string' && findName([name], wanted) === 0)
        return { role, rank: name === wanted ? 0 : 1 };
    }
    const meaning = meaningOf(name);
    if (meaning?.role === 'expiry' && this.#options.expiryFormat === 'none') return undefined;
    const isOverruled =
      (meaning?.role === 'key' || meaning?.role === 'bytes') && named[meaning.role] !== undefined;
    return isOverruled ? undefined : meaning;
  }
}
