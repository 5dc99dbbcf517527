export const DELIMITERS = [',', ';', '\t'];

/** The rows of `text` that hold something, as far as they can be read: faults are the scanner's to report. */
export async function splitRows(text: string, delimiter: string, limit?: number): Promise<string[][]> {
  const lines = text.split(/\r?\n/, limit);
  // Most heads have no quotes, and loading csv-parse takes longer than scanning a small file.
  const rows = lines.some((line) => line.includes('"'))
    ? (await import('csv-parse/sync')).parse(lines.join('\n'), {
        delimiter,
        record_delimiter: '\n',
        relax_quotes: true,
        relax_column_count: true,
        skip_records_with_error: true,
      })
    : lines.map((line) => line.split(delimiter));
  return rows.filter((row) => row.some((cell) => cell !== ''));
}
