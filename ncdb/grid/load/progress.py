"""Shows a load's progress, and times its steps."""

import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from tqdm import tqdm


@dataclass
class Outcome:
    run: str = ""
    n_encoded: int = 0
    seconds: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    """By step: sampling, starting (the model), encoding, storing (the vectors) and sweeping."""

    @contextmanager
    def timing(self, step: str) -> Iterator[None]:
        """Add the block's time to a step, without the time of any step that is timed within it."""
        start, counted = time.perf_counter(), sum(self.seconds.values())
        yield
        within = sum(self.seconds.values()) - counted
        self.seconds[step] += time.perf_counter() - start - within


def progress_bar(step: str, total: int) -> "tqdm[Any]":
    # Redirected to a file, ten updates a second would flood the log.
    interval = 0.1 if sys.stderr.isatty() else 15
    return tqdm(
        desc=step,
        total=total,
        unit=" sequences",
        smoothing=0.05,
        mininterval=interval,
        maxinterval=interval * 10,
        disable=not total,
    )
