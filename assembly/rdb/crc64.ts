// The snapshot's checksum: CRC-64/Jones, reflected, from 0.
//
// Its polynomial P divides Q = x^7645 + x^4814 + x^2800 + x^2109 + x^1928 + x^1048 + 1, and so also Q^8, which
// has the same seven terms with exponents in whole bytes. Dividing the input by Q^8 therefore keeps its CRC, and
// takes only XORs: each byte of the quotient is a byte of input and six earlier ones at fixed distances.

const POLYNOMIAL: u64 = 0x95ac9329ac4bc9b5;
/** Polynomials are reflected, so the highest bit is the constant term. */
const ONE: u64 = 1 << 63;

const DEGREE: usize = 7645;
/** Small enough for the quotient to stay in the first-level cache. */
const BLOCK: usize = 12 << 10;
/** The last DEGREE bytes of the quotient before each block, then the block. It is placed to align the block. */
const QUOTIENT = memory.data(8192 + i32(BLOCK) + 64, 64) + 8192 - DEGREE;

/** Bytes in the block so far. */
let filled: usize = 0;

export function beginChecksum(): void {
  memory.fill(QUOTIENT, 0, DEGREE);
  filled = 0;
}

export function addToChecksum(start: usize, end: usize): void {
  while (start < end) {
    const length = min(end - start, BLOCK - filled);
    divide(start, QUOTIENT + filled, length);
    start += length;
    filled += length;
    if (filled === BLOCK) slide();
  }
}

/** The remainder is what the last bytes of the quotient would be without their effect on each other. */
export function finishChecksum(): u64 {
  const last = QUOTIENT + filled;
  memory.copy(QUOTIENT + DEGREE, last, DEGREE);
  memory.fill(QUOTIENT, 0, DEGREE);
  let crc: u64 = 0;
  for (let history = QUOTIENT; history < QUOTIENT + DEGREE; history++) {
    crc ^= i8x16.extract_lane_u(withEarlierBytes(v128.load(history, DEGREE), history), 0);
    for (let bit = 0; bit < 8; bit++) crc = timesX(crc);
  }
  return crc;
}

/** The checksum of two runs of bytes together, from that of each. */
export function joinChecksums(first: u64, second: u64, secondLength: f64): u64 {
  let power = ONE >> 8;
  for (let bytes = u64(secondLength); bytes > 0; bytes >>= 1) {
    if (bytes & 1) first = multiply(first, power);
    power = multiply(power, power);
  }
  return first ^ second;
}

/** May run over by less than 32 bytes, which the next call overwrites. */
function divide(input: usize, history: usize, length: usize): void {
  for (const end = input + length; input < end; input += 32, history += 32) {
    v128.store(history, inline.always(withEarlierBytes(v128.load(input), history)), DEGREE);
    v128.store(history, inline.always(withEarlierBytes(v128.load(input, 16), history + 16)), DEGREE + 16);
  }
}

/** `history` lies DEGREE bytes before the place of `bytes` in the quotient. */
function withEarlierBytes(bytes: v128, history: usize): v128 {
  const far = v128.xor(v128.xor(v128.load(history), v128.load(history, 1048)), v128.load(history, 1928));
  const near = v128.xor(
    v128.xor(v128.load(history, 2109), v128.load(history, 2800)),
    v128.load(history, 4814),
  );
  return v128.xor(bytes, v128.xor(far, near));
}

function slide(): void {
  memory.copy(QUOTIENT, QUOTIENT + BLOCK, DEGREE);
  filled = 0;
}

function timesX(value: u64): u64 {
  return (value >> 1) ^ (POLYNOMIAL & -(value & 1));
}

function multiply(left: u64, right: u64): u64 {
  let product: u64 = 0;
  for (; left !== 0; left <<= 1, right = timesX(right)) if (left & ONE) product ^= right;
  return product;
}
