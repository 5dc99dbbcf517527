export const DELIMITERS = [',', ';', '\t'];

/** The rows of `text` that hold something, as far as they can be read: faults are the scanner's to report. */
export async function splitRows(text: string, delimiter: string, limit?: number): Promise<string[][]> {
  // Most heads have no quotes, and loading csv-parse takes longer than scanning a small file.
  const rows = text.includes('"')
    ? (await import('csv-parse/sync')).parse(text, {
        delimiter,
        record_delimiter: ['\r\n', '\n'],
        relax_quotes: true,
        relax_column_count: true,
        skip_records_with_error: true,
        to: limit,
      })
    : text.split(/\r?\n/, limit).map((line) => line.split(delimiter));
  return rows.filter((row) => row.some((cell) => cell !== ''));
}
