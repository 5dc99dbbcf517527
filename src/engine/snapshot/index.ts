import type { Input } from '../../input/input.js';
import { InputError } from '../../model/errors.js';
import type { Part } from '../part.js';

export interface SnapshotExports {}

export const snapshotTasks = {};

export function readSnapshotStream(input: Input, ..._rest: unknown[]): Promise<Part> {
  throw new InputError('unsupported', `${input.name}: RDB snapshots cannot be read yet.`);
}

export const scanSnapshotFile = readSnapshotStream;
