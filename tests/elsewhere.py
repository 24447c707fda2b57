"""Workers for tests."""

import pickle

from ncdb.workers.base import OtherProcesses
from ncdb.workers.tasks import Reply

ON_LOOPBACK = {
    "host": "127.0.0.1",
    "dashboard_address": None,
    "scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    "worker_dashboard_address": None,
    "memory_limit": 0,
    "threads_per_worker": 1,
}


class Elsewhere(OtherProcesses):
    """Pickles everything as for a cluster, but runs it in this process."""

    is_remote = True

    def n_tasks(self):
        return 4

    def _submit(self, function, item):
        return pickle.loads(function)(pickle.loads(item))

    def _wait(self, future):
        return pickle.dumps(Reply(future))
