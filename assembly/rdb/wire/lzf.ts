/** How far back a match may reach. */
export const LZF_HISTORY: usize = 8192;
/** The most that one token yields, so the most that `inflate` writes past its goal. */
export const LZF_OVERRUN: usize = 264;
/** That much output takes 3 bytes of input. */
export const LZF_MAX_RATIO: u64 = LZF_OVERRUN / 3;

const LONGEST_LITERAL: u32 = 32;
const EXTENDED_MATCH: u32 = 7;

export class Lzf {
  /** Where the last call stopped reading: always between two tokens. */
  static readUpTo: usize = 0;

  /**
   * Decodes whole tokens until the output reaches `goal` or the input runs out. Matches may reach back to
   * `history`. Returns the end of the output, or 0 for damaged input.
   */
  static inflate(input: usize, inputEnd: usize, history: usize, output: usize, goal: usize): usize {
    while (output < goal && input < inputEnd) {
      const control: u32 = load<u8>(input);
      if (control < LONGEST_LITERAL) {
        if (input + control + 2 > inputEnd) break;
        v128.store(output, v128.load(input, 1));
        v128.store(output, v128.load(input, 17), 16);
        input += control + 2;
        output += control + 1;
        continue;
      }
      const extended = control >> 5 === EXTENDED_MATCH;
      const next = input + (extended ? 3 : 2);
      if (next > inputEnd) break;
      const distance: usize = (((control & 31) << 8) | load<u8>(next - 1)) + 1;
      if (distance > output - history) return 0;
      const matchEnd = output + (control >> 5) + 2 + (extended ? load<u8>(input, 1) : 0);
      // Byte by byte, because a match may overlap its own output.
      for (; output < matchEnd; output++) store<u8>(output, load<u8>(output - distance));
      input = next;
    }
    Lzf.readUpTo = input;
    return output;
  }
}
