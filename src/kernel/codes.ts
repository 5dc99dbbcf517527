// The host's names for the contract's numbers.
import type * as model from '../model/key-facts.ts';
import { Fact, KeyType } from './contract.ts';

export const TYPE_CODES: Record<model.KeyType, number> = {
  unknown: KeyType.Unknown,
  string: KeyType.String,
  list: KeyType.List,
  set: KeyType.Set,
  zset: KeyType.Zset,
  hash: KeyType.Hash,
  stream: KeyType.Stream,
  array: KeyType.Array,
  module: KeyType.Module,
};

export const FACT_BITS: Record<model.Fact, number> = {
  bytes: Fact.Bytes,
  serializedBytes: Fact.SerializedBytes,
  type: Fact.Type,
  elements: Fact.Elements,
  expiry: Fact.Expiry,
  database: Fact.Database,
};

const TYPES_BY_CODE = new Map(
  Object.entries(TYPE_CODES).map(([type, code]) => [code, type as model.KeyType]),
);

export function typeOfCode(code: number): model.KeyType {
  return TYPES_BY_CODE.get(code)!;
}
