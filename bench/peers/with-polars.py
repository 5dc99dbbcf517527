# Polars' streaming engine on all cores. It has no CRC16, so it groups by its own faster hash.
import sys

import polars as pl

work, form, path = sys.argv[1:]
key = pl.col("key")
if form == "list":
    rows = pl.scan_lines(path, name="key")
elif form == "json":
    rows = pl.scan_ndjson(path, schema={"key": pl.String, "size_in_bytes": pl.Int64})
else:
    rows = pl.scan_csv(path)
figures = [pl.len()] if form == "list" else [pl.len(), pl.col("size_in_bytes").sum()]

queries = [rows.group_by(key.hash() % 16384).agg(figures)]
if work == "report":
    prefix = key.str.splitn(":", 2).struct.field("field_0")
    queries.append(rows.group_by(prefix).agg(figures).top_k(20, by="len"))
print(pl.collect_all(queries, engine="streaming")[0]["len"].sum())
