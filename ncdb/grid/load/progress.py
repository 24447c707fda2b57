"""How far a load has come, and how long its steps took."""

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
        """A step within another does not count twice."""
        start, counted = time.perf_counter(), sum(self.seconds.values())
        yield
        within = sum(self.seconds.values()) - counted
        self.seconds[step] += time.perf_counter() - start - within


def progress_bar(step: str, total: int) -> "tqdm[Any]":
    # A log file gets a line now and then, not ten a second.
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
