"""The numbers that ship with ncdb, and the models and language that they hold for."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from ncdb.errors import NcdbError
from ncdb.inputs.records import sequence_id
from ncdb.methods.blend import Blend
from ncdb.methods.signals import Background

if TYPE_CHECKING:
    from ncdb.encode.signal_encoder import SignalEncoder

SHIPPED = Path(__file__).with_name("english.json")


@dataclass(frozen=True)
class Weights:
    language: str
    models: Mapping[str, str]
    """Each model's fingerprint."""
    blends: Mapping[str, Blend]
    background: Background
    fitted_on: Sequence[str]
    """Hashes of the compounds whose ratings were used."""

    def was_fitted_on(self, compound: str) -> bool:
        return sequence_id(compound) in self.fitted_on

    def load_encoder(self, device: str) -> "SignalEncoder":
        encoder = _kept_encoder(device)
        for model, fingerprint in self.models.items():
            if encoder.fingerprints.get(model) != fingerprint:
                raise NcdbError(
                    f"{model} has changed since ncdb's weights were made for it. "
                    "Upgrade ncdb, or use --method paper."
                )
        return encoder

    def save(self, path: Path) -> None:
        rounded = json.loads(json.dumps(asdict(self)), parse_float=lambda text: float(f"{float(text):.5g}"))
        lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in rounded.items())
        path.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


@cache
def read_weights(path: Path = SHIPPED) -> Weights:
    fields = json.loads(path.read_text(encoding="utf-8"))
    fields["blends"] = {name: Blend(**blend) for name, blend in fields["blends"].items()}
    fields["background"] = Background(**fields["background"])
    return Weights(**fields)


@lru_cache(maxsize=1)
def _kept_encoder(device: str) -> "SignalEncoder":
    """Loading takes seconds, and a notebook calls `ncdb.score` many times."""
    from ncdb.encode.signal_encoder import SignalEncoder

    return SignalEncoder(device)
