"""The DuckDB file: connections, the format and its migrations, the table of scores, and UDFs."""

from ncdb.warehouse.database import Warehouse

__all__ = ["Warehouse"]
