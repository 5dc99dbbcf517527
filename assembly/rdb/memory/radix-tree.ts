// A stream keeps its nodes and pending entries in radix trees of 16-byte IDs. A snapshot lists the IDs in
// order, so each one only branches off the path to the one before, and the tree's shape follows from that path.
import { Allocation } from './allocation';
import { measuresRadixTrees } from './model';

export const ID_BYTES: u32 = 16;

const POINTER_BYTES: u64 = 8;
const NODE_HEADER_BYTES: u64 = 4;
/** Servers that do not measure their trees charge this for each node, and the size of each ID. */
const NOMINAL_NODE_BYTES: u64 = 244;

const LAST_ID = memory.data(ID_BYTES, 16);
/** For each depth on the path to the last ID, the children of the branch there. */
const CHILDREN = memory.data(ID_BYTES * 2, 16);

/** A bit for each depth at which that path has a branch. */
let branches: u32 = 0;
let isEmpty = true;
let growth: u64 = 0;

export class RadixTree {
  /** Starts a tree, and returns its size. */
  static begin(): u64 {
    isEmpty = true;
    branches = 0;
    growth = 0;
    addNodes(1, 0, 0);
    return growth;
  }

  /** Returns how much the tree has grown. */
  static add(address: usize): u64 {
    const id = v128.load(address);
    const depth = u32(ctz(i8x16.bitmask(i8x16.ne(id, v128.load(LAST_ID))) | (1 << (ID_BYTES - 1))));
    v128.store(LAST_ID, id);
    growth = measuresRadixTrees ? 0 : ID_BYTES;
    Allocation.slack -= growth;
    if (isEmpty) addNodes(-1, 0, 0);
    else branchAt(depth);
    addRuns(1, isEmpty ? ID_BYTES : ID_BYTES - depth - 1);
    addNodes(1, 0, 1);
    isEmpty = false;
    return growth;
  }
}

function branchAt(depth: u32): void {
  const above = branches & ((1 << depth) - 1);
  let children: u32 = 1;
  if (branches & (1 << depth)) {
    children = load<u16>(depth << 1, CHILDREN);
    addNodes(-1, children, children);
  } else splitRun(32 - clz(above), depth, ctz((branches ^ above) | (1 << ID_BYTES)));
  addNodes(1, children + 1, children + 1);
  store<u16>(depth << 1, children + 1, CHILDREN);
  branches = above | (1 << depth);
}

function splitRun(start: u32, depth: u32, end: u32): void {
  addRuns(-1, end - start);
  addRuns(1, depth - start);
  addRuns(1, end - depth - 1);
}

/** Bytes that do not branch share one node. */
function addRuns(count: i64, length: u32): void {
  if (length > 0) addNodes(count, length, 1);
}

function addNodes(count: i64, characters: u32, pointers: u32): void {
  const allocated = Allocation.sizeClass(
    ((NODE_HEADER_BYTES + characters + 7) & ~7) + POINTER_BYTES * pointers,
  );
  const reported = measuresRadixTrees ? allocated : NOMINAL_NODE_BYTES;
  growth += count * reported;
  Allocation.slack += count * (allocated - reported);
}
