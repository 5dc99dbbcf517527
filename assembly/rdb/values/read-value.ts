import { KeyType } from '../../../src/kernel/contract';
import { Packing } from '../wire/entry-counter';
import { readArray } from './array';
import { FieldExpiries, readHash } from './hash';
import { readModuleValue } from './module';
import {
  PackedValue,
  readPackedHashWithExpiries,
  readPlainList,
  readQuicklist,
  readZiplistList,
} from './packed';
import { readSet, readSortedSet } from './sets';
import { readStream, StreamFormat } from './stream';
import { readPackedTemplateHash, readTemplateHash } from './template';

/** The byte before each key. From 22 on these are Redis's. */
export enum ValueType {
  String,
  List,
  Set,
  ZsetWithTextScores,
  Hash,
  Zset,
  UntaggedModule,
  Module,
  Unassigned,
  HashZipmap,
  ListZiplist,
  Intset,
  ZsetZiplist,
  HashZiplist,
  QuicklistOfZiplists,
  Stream,
  HashListpack,
  ZsetListpack,
  Quicklist,
  StreamWithReadCounters,
  SetListpack,
  StreamWithActiveTimes,
  EarlyHashWithExpiries,
  EarlyHashListpackWithExpiries,
  HashWithExpiries,
  HashListpackWithExpiries,
  StreamWithProducers,
  StreamWithNacks,
  Array,
  /** This and `InlineTemplateHash` carry their template with them, and occur only in DUMP payloads. */
  InlinePackedTemplateHash,
  PackedTemplateHash,
  InlineTemplateHash,
  TemplateHash,
  /** Not a byte: what 22 stands for in Valkey's format. */
  ValkeyHashWithExpiries,
}

/** Reads, or goes on reading, a value of any known type but a string. Returns whether it is complete. */
export function readCollection(type: ValueType): bool {
  switch (type) {
    case ValueType.HashListpack:
      return PackedValue.read(KeyType.Hash, Packing.Listpack, 2);
    case ValueType.ZsetListpack:
      return PackedValue.read(KeyType.Zset, Packing.Listpack, 2);
    case ValueType.SetListpack:
      return PackedValue.read(KeyType.Set, Packing.Listpack, 1);
    case ValueType.Intset:
      return PackedValue.read(KeyType.Set, Packing.Intset, 1);
    case ValueType.HashZiplist:
      return PackedValue.read(KeyType.Hash, Packing.Ziplist, 2);
    case ValueType.ZsetZiplist:
      return PackedValue.read(KeyType.Zset, Packing.Ziplist, 2);
    case ValueType.HashZipmap:
      return PackedValue.read(KeyType.Hash, Packing.Zipmap, 2);
    case ValueType.EarlyHashListpackWithExpiries:
    case ValueType.HashListpackWithExpiries:
      return readPackedHashWithExpiries(type === ValueType.HashListpackWithExpiries);
    case ValueType.List:
      return readPlainList();
    case ValueType.ListZiplist:
      return readZiplistList();
    case ValueType.QuicklistOfZiplists:
    case ValueType.Quicklist:
      return readQuicklist(type === ValueType.Quicklist ? Packing.Listpack : Packing.Ziplist);
    case ValueType.Set:
      return readSet();
    case ValueType.ZsetWithTextScores:
    case ValueType.Zset:
      return readSortedSet(type === ValueType.ZsetWithTextScores);
    case ValueType.Hash:
      return readHash(FieldExpiries.None);
    case ValueType.EarlyHashWithExpiries:
      return readHash(FieldExpiries.Leading);
    case ValueType.ValkeyHashWithExpiries:
      return readHash(FieldExpiries.Trailing);
    case ValueType.HashWithExpiries:
      return readHash(FieldExpiries.LeadingRelative);
    case ValueType.Stream:
      return readStream(StreamFormat.Original);
    case ValueType.StreamWithReadCounters:
      return readStream(StreamFormat.ReadCounters);
    case ValueType.StreamWithActiveTimes:
      return readStream(StreamFormat.ActiveTimes);
    case ValueType.StreamWithProducers:
      return readStream(StreamFormat.Producers);
    case ValueType.StreamWithNacks:
      return readStream(StreamFormat.Nacks);
    case ValueType.Array:
      return readArray();
    case ValueType.PackedTemplateHash:
      return readPackedTemplateHash();
    case ValueType.TemplateHash:
      return readTemplateHash();
    default:
      return readModuleValue();
  }
}
