/** A failure that the user can act on. Its message gives the place, the cause and the remedy. */
export abstract class SlotscopeError extends Error {
  /** Stable and kebab-case, for programs that tell failures apart. */
  readonly code: string;
  abstract readonly exitCode: number;

  constructor(code: string, message: string) {
    super(message);
    this.name = new.target.name;
    this.code = code;
  }
}

/** A check that the user asked for failed, or no plan fits. */
export class CheckError extends SlotscopeError {
  readonly exitCode = 1;
}

/** Bad input or usage. */
export class InputError extends SlotscopeError {
  readonly exitCode = 2;
}

/** An operation on a running cluster failed. */
export class ClusterError extends SlotscopeError {
  readonly exitCode = 3;
}

/** Something the user should know about a result that is still right. Any name in it stands in quotes. */
export interface Warning {
  code: string;
  message: string;
}

/**
 * A message puts quotes around any name, pattern or piece of input that it shows, as do the servers, Node and
 * commander. That text may hold quotes itself, so all from the first quote to the last is hidden.
 */
export function hideQuoted(message: string): string {
  return message
    .replace(/(?<=with args beginning with:).*/s, ' (hidden)')
    .replace(/(?:"|(?<=^|[\s(])(?<!option )')(?:.*(?:"|'(?!\w))|.*)/s, '(hidden)');
}

const FILE_FAULTS: Record<string, string> = {
  ENOENT: 'no such file or folder. Check the path.',
  ENOTDIR: 'part of this path is not a folder. Check the path.',
  EISDIR: 'this is a folder. Name a file.',
  EACCES: 'permission denied. Check its owner and mode.',
  EROFS: 'the file system is read-only. Choose another place.',
  ENOSPC: 'no space left on the device. Free some, or choose another place.',
};

/** Words an operating system error for the user; any other error passes through. */
export function fileError(path: string, error: unknown): unknown {
  if (!(error instanceof Error && 'syscall' in error && 'code' in error)) return error;
  return new InputError('file-access', `${path}: ${FILE_FAULTS[String(error.code)] ?? error.message}`);
}
