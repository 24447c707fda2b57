"""The DuckDB file: connections, format version, writers and UDFs."""
