"""What a load has done, and how long each of its steps took."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field


@dataclass
class Outcome:
    run: str = ""
    n_encoded: int = 0
    seconds: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    """By step: sampling, starting (the model), encoding, storing (the vectors) and searching."""

    @contextmanager
    def timing(self, step: str) -> Iterator[None]:
        """Add the block's time to a step, without the time of any step that is timed within it."""
        start, counted = time.perf_counter(), sum(self.seconds.values())
        yield
        within = sum(self.seconds.values()) - counted
        self.seconds[step] += time.perf_counter() - start - within
