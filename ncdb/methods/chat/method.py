"""The method `chat`."""

from ncdb.errors import UsageError
from ncdb.inputs.records import Sample
from ncdb.methods.base import Method, MethodOptions
from ncdb.warehouse.scores import Scores


class Chat(Method):
    name = "chat"
    description = "A language model that is asked for a rating."
    joins_every_run = False
    takes_model = True

    def __init__(self, options: MethodOptions) -> None:
        if not (options.server and options.model):
            raise UsageError("The method chat needs --server URL and --model NAME.")
        super().__init__(options)
        self.name = f"{Chat.name}:{options.model}"

    def score(self, sample: Sample) -> Scores:
        raise NotImplementedError
