"""What a method is."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Annotated, ClassVar, Self

from ncdb.encode import DEVICES
from ncdb.errors import UnsuitedError
from ncdb.inputs.names import name_hash
from ncdb.inputs.records import Compound, Sample, Subsample
from ncdb.inputs.sources import Place
from ncdb.languages import DEFAULT_LANGUAGE
from ncdb.methods.precision import EXACT, marked
from ncdb.methods.signals import SignalCache
from ncdb.options import Option, whole_number
from ncdb.warehouse.scores import MethodRecord, Scores
from ncdb.workers import Workers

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
        str | None,
        Option(
            "Name the language model for --method chat. "
            "Without chat, name a Hugging Face model or a folder for the method paper to use.",
            "NAME",
            parse=str,
        ),
    ] = None
    db: Path | None = None
    """A warehouse that may hold signals of these sentences from an earlier call."""
    run: str | None = None
    """The run that is being scored, if the sample is a stored one."""
    _: KW_ONLY
    precision: str = EXACT
    workers: Workers = Workers()
    server: Annotated[
        str | None,
        Option(
            "Send the requests to this OpenAI-compatible API, such as http://127.0.0.1:11434/v1.",
            "URL",
            group=_CHAT,
        ),
    ] = None
    prompt: Annotated[
        Place | None, Option("Replace ncdb's prompt with the template in this file.", "FILE", group=_CHAT)
    ] = None
    parallel: Annotated[
        int, Option("Send at most N requests at a time.", "N", parse=whole_number(1, 256), group=_CHAT)
    ] = 4
    vectors_db: Annotated[
        Place | None,
        Option(
            "Look in this warehouse for the word vectors that a saved classifier needs. "
            "The default is that of --db, or else warehouse/ncdb.duckdb.",
            "FILE",
        ),
    ] = None


class Method(ABC):
    """Anything that scores compounds, or compounds in sentences. Higher means more literal.

    A subclass needs a name, a description and `score`. Everything else is optional.
    """

    name: str
    description: str
    """What it does, in a sentence or two. Pages show it after the name."""
    joins_every_run: ClassVar[bool] = True
    """Whether `ncdb methods` adds it to a run."""
    takes_model: ClassVar[bool] = False
    """Whether it reads `options.model`. If not, --model is refused."""
    takes_precision: ClassVar[bool] = False
    """Whether its models run in `options.precision`. If not, --precision is refused."""
    enough_sentences: ClassVar[int] = 10
    """A compound's score from fewer sentences gets a warning. It is 0 if the method reads none."""

    def __init__(self, options: MethodOptions) -> None:
        """This must be quick. Load a model when there is something to encode."""
        self.set_up(options)

    def set_up(self, options: MethodOptions) -> None:
        """Take these options. The driver may change their precision before anything is scored."""
        self.options = options
        self.cache = SignalCache(options.db, options.run, options.precision, options.workers)

    @abstractmethod
    def score(self, sample: Sample) -> Scores:
        """Score the sample's compounds, and if possible its sentences and groups, as `aggregate` does."""

    def score_words(self, compounds: Sequence[Compound]) -> Scores:
        """Score each compound without any sentence. No score may depend on the other compounds.

        The benchmark first calls it with no compounds, to see whether it raises `UnsuitedError`.
        """
        raise UnsuitedError(f"The method {self.name} needs sentences.")

    def foresee(self, job: Iterable[tuple[Self, Sample]]) -> None:  # noqa: B027 (it is optional)
        """Say what a job of several samples will cost. Each comes with this method, set to its language."""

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
        """Text that changes whenever an exact score would. With one, stored work is not done again."""
        return None

    @property
    def tolerates_bfloat16(self) -> bool:
        """Whether bfloat16 products on a CPU were measured to move none of its scores by more than 0.01."""
        return False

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
            fingerprint=self.fingerprint and marked(self.fingerprint, self.options.precision),
        )
