"""What a method is."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Annotated, ClassVar

from ncdb.encode.models import DEVICES
from ncdb.errors import UnsuitedError
from ncdb.inputs.names import name_hash
from ncdb.inputs.records import Compound, Sample, Subsample
from ncdb.inputs.sources import Place
from ncdb.languages import DEFAULT_LANGUAGE
from ncdb.methods.signals import SignalCache
from ncdb.options import Option, whole_number
from ncdb.warehouse.scores import MethodRecord, Scores

TOP_RATING = 5.0
"""Ratings run from 0 to this, as in the sets of Reddy and of Cordeiro."""

RATING_SCALE = "0 (idiomatic) to 5 (literal)"

_CHAT = "--method chat"


@dataclass(frozen=True)
class MethodOptions:
    """What a command tells a method, besides the sample.

    The fields with an `Option` are keywords of each public function that has a parameter of this class.
    """

    language: str = DEFAULT_LANGUAGE
    device: str = DEVICES[0]
    model: Annotated[
        str | None, Option("the model that chat asks; or else one to read as paper does", "NAME", parse=str)
    ] = None
    db: Path | None = None
    """A warehouse that may hold signals of these sentences from an earlier call."""
    run: str | None = None
    """The run that is being scored, if the sample is a stored one."""
    _: KW_ONLY
    server: Annotated[
        str | None, Option("an OpenAI-compatible API, such as http://127.0.0.1:11434/v1", "URL", group=_CHAT)
    ] = None
    prompt: Annotated[Place | None, Option("a template to replace the prompt", "FILE", group=_CHAT)] = None
    parallel: Annotated[
        int, Option("the most requests at a time", "N", parse=whole_number(1, 256), group=_CHAT)
    ] = 4


class Method(ABC):
    """Anything that scores compounds, or compounds in sentences. Higher means more literal.

    A subclass needs a name, a description and `score`. Everything else is optional.
    """

    name: str
    description: str
    """One sentence, for the report."""
    joins_every_run: ClassVar[bool] = True
    """Whether `ncdb methods` adds it to a run."""
    takes_model: ClassVar[bool] = False
    """Whether it reads `options.model`. If not, --model is refused."""
    enough_sentences: ClassVar[int] = 10
    """A compound's score from fewer sentences gets a warning."""

    def __init__(self, options: MethodOptions) -> None:
        """This must be quick. Load a model when there is something to encode."""
        self.options = options
        self.cache = SignalCache(options.db, options.run)

    @abstractmethod
    def score(self, sample: Sample) -> Scores:
        """Score the sample's compounds, and if possible its sentences and groups, as `aggregate` does."""

    def score_words(self, compounds: Sequence[Compound]) -> Scores:
        """Score each compound without any sentence. No score may depend on the other compounds."""
        raise UnsuitedError(f"The method {self.name} needs sentences.")

    def foresee(self, samples: Iterable[Sample]) -> None:  # noqa: B027 (it is optional)
        """Learn of all the samples of a job that comes in parts, in order to say what it will cost."""

    @property
    def scale(self) -> str:
        return "only the order means anything"

    @property
    def trained_on(self) -> Sequence[str]:
        """The name of each compound whose ratings it has learned from."""
        return ()

    @property
    def fitted_on(self) -> Sequence[str]:
        """The hashes of those names, which are all that a warehouse or a file of weights keeps."""
        return sorted(set(map(name_hash, self.trained_on)))

    @property
    def models(self) -> Sequence[str]:
        return ()

    @property
    def fingerprint(self) -> str | None:
        """Text that changes whenever a score would. With one, stored work is not done again."""
        return None

    def caveat(self) -> str | None:
        """Return what a user should bear in mind about the scores, if anything."""
        return None

    def reasons(self, sample: Sample, subsample: Subsample) -> Mapping[str, float]:
        """Say in plain words what moved a compound's score away from an average one, and by how much."""
        return {}

    @property
    def record(self) -> MethodRecord:
        return MethodRecord(
            method=self.name,
            kind="model",
            description=self.description,
            scale=self.scale,
            fitted_on=self.fitted_on,
            fingerprint=self.fingerprint,
        )
