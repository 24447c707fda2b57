"""Shares work among this machine's cores, or among the workers of a Dask cluster."""

from contextlib import AbstractContextManager, closing

from ncdb.workers.base import Workers

__all__ = ["Workers", "open_workers"]


def open_workers(scheduler: str | None = None) -> AbstractContextManager[Workers]:
    """Return the workers of the Dask scheduler at this address, or without one, this machine's cores."""
    # Every worker process imports this package, and needs neither module.
    if scheduler:
        from ncdb.workers.cluster import connect_cluster

        return connect_cluster(scheduler)
    from ncdb.workers.cores import Cores

    return closing(Cores())
