import { KeyType, RdbFault } from '../../../src/kernel/contract';
import { Allocation } from '../memory/allocation';
import {
  streamBytes,
  streamConsumerBytes,
  streamGroupBytes,
  streamGroupsBytes,
  streamPendingBytes,
  streamReferenceBytes,
} from '../memory/model';
import { ID_BYTES, RadixTree } from '../memory/radix-tree';
import { Cursor } from '../wire/cursor';
import { Form, Str } from '../wire/string';
import { Value } from './value';

/** Each has all that those before it have. */
export enum StreamFormat {
  Original,
  ReadCounters,
  ActiveTimes,
  Producers,
  Nacks,
}

enum Step {
  Start,
  NodeId,
  Node,
  Summary,
  GroupName,
  GroupSummary,
  Pending,
  ConsumerName,
  ConsumerSummary,
  ConsumerPending,
  Nacks,
  Producers,
  ProducerName,
  ProducerSummary,
  ProducedName,
  ProducedId,
  Done,
}

// Rough.
const PRODUCER_BYTES: u64 = 64;
const PRODUCED_ID_BYTES: u64 = 32;

let groupsLeft: u64 = 0;
/** In any one group. Groups tend to hold the same entries, so this stands for the number of distinct ones. */
let mostPending: u64 = 0;
/** Consumers of the group, or producers of the stream. */
let clientsLeft: u64 = 0;

export function readStream(format: StreamFormat): bool {
  while (Value.step < Step.GroupName) if (!stepThroughEntries(format)) return false;
  while (Value.step < Step.Producers) if (!stepThroughGroups(format)) return false;
  if (format < StreamFormat.Producers) return true;
  while (Value.step < Step.Done) if (!stepThroughProducers()) return false;
  return true;
}

function stepThroughEntries(format: StreamFormat): bool {
  switch (Value.step) {
    case Step.Start:
      if (!Value.open(KeyType.Stream, Step.NodeId)) return false;
      Value.bytes = streamBytes + RadixTree.begin();
      mostPending = 0;
      return true;
    case Step.NodeId:
      if (Value.left === 0) return Value.advance(Step.Summary);
      Str.open();
      if (Str.form !== Form.Plain || Str.length !== ID_BYTES) return Cursor.fail(RdbFault.BadValue);
      return addId(Cursor.take(ID_BYTES), Step.Node);
    case Step.Node:
      if (!Str.pass()) return false;
      Value.bytes += Allocation.packed(Str.length);
      return Value.advance(Step.NodeId);
    default:
      Value.elements = Cursor.count();
      Cursor.skipNumbers(format >= StreamFormat.ReadCounters ? 7 : 2);
      groupsLeft = Cursor.count();
      if (!Value.advance(Step.GroupName)) return false;
      if (groupsLeft > 0) Value.bytes += streamGroupsBytes;
      return true;
  }
}

function stepThroughGroups(format: StreamFormat): bool {
  switch (Value.step) {
    case Step.GroupName:
      if (groupsLeft === 0) return closeGroups();
      if (!Str.pass()) return false;
      groupsLeft--;
      return Value.advance(Step.GroupSummary);
    case Step.GroupSummary:
      Cursor.skipNumbers(format >= StreamFormat.ReadCounters ? 3 : 2);
      if (!openIds(Step.Pending)) return false;
      Value.bytes += streamGroupBytes + Value.left * streamPendingBytes;
      mostPending = max(mostPending, Value.left);
      return true;
    case Step.Pending:
      if (Value.left > 0) return addPendingEntry();
      clientsLeft = Cursor.count();
      return Value.advance(Step.ConsumerName);
    case Step.ConsumerName:
      if (clientsLeft === 0) return closeGroup(format);
      if (!Str.pass()) return false;
      clientsLeft--;
      Value.bytes += streamConsumerBytes + Str.length;
      return Value.advance(Step.ConsumerSummary);
    case Step.ConsumerSummary:
      Cursor.take(format >= StreamFormat.ActiveTimes ? 16 : 8);
      return openIds(Step.ConsumerPending);
    case Step.ConsumerPending:
      if (Value.left === 0) return Value.advance(Step.ConsumerName);
      return addId(Cursor.take(ID_BYTES), Step.ConsumerPending);
    default:
      if (Value.left === 0) return Value.advance(Step.GroupName);
      Cursor.take(ID_BYTES);
      return closeItem(Step.Nacks);
  }
}

function stepThroughProducers(): bool {
  switch (Value.step) {
    case Step.Producers:
      Cursor.skipNumbers(2);
      clientsLeft = Cursor.count();
      return Value.advance(Step.ProducerName);
    case Step.ProducerName:
      if (clientsLeft === 0) {
        Cursor.skipNumbers(2);
        return Value.advance(Step.Done);
      }
      if (!Str.pass()) return false;
      clientsLeft--;
      return Value.advance(Step.ProducerSummary);
    case Step.ProducerSummary:
      Value.left = Cursor.count();
      if (!Value.advance(Step.ProducedName)) return false;
      Value.bytes += PRODUCER_BYTES + Value.left * PRODUCED_ID_BYTES;
      return true;
    case Step.ProducedName:
      if (Value.left === 0) return Value.advance(Step.ProducerName);
      return Str.pass() && Value.advance(Step.ProducedId);
    default:
      Cursor.skipNumbers(2);
      return closeItem(Step.ProducedName);
  }
}

function openIds(next: Step): bool {
  Value.left = Cursor.count();
  if (!Value.advance(next)) return false;
  Value.bytes += RadixTree.begin();
  return true;
}

function addPendingEntry(): bool {
  const id = Cursor.take(ID_BYTES);
  Cursor.milliseconds();
  Cursor.number();
  return addId(id, Step.Pending);
}

function addId(id: usize, next: Step): bool {
  if (!closeItem(next)) return false;
  Value.bytes += RadixTree.add(id);
  return true;
}

function closeItem(next: Step): bool {
  if (!Value.advance(next)) return false;
  Value.left--;
  return true;
}

function closeGroups(): bool {
  Value.bytes += mostPending * streamReferenceBytes;
  Value.step = Step.Producers;
  return true;
}

function closeGroup(format: StreamFormat): bool {
  Value.left = format >= StreamFormat.Nacks ? Cursor.count() : 0;
  return Value.advance(Step.Nacks);
}
