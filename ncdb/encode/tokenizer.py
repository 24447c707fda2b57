"""Loads a model's tokenizer. BERT-style tokenizers are read directly, to avoid importing transformers."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import tokenizers
from tokenizers import normalizers, pre_tokenizers, processors

from ncdb.encode import hub
from ncdb.encode.pretrained import load_fast_tokenizer

_BERT_TOKENS = {"unk": "[UNK]", "cls": "[CLS]", "sep": "[SEP]", "pad": "[PAD]", "mask": "[MASK]"}
_ROBERTA_TOKENS = {
    **{"unk": "<unk>", "cls": "<s>", "sep": "</s>", "pad": "<pad>", "mask": "<mask>"},
    **{"bos": "<s>", "eos": "</s>"},
}
# For these tokenizer classes, transformers uses tokenizer.json unchanged.
_GENERIC_CLASSES = ("PreTrainedTokenizer", "TokenizersBackend")
_CLASS_OF_MODEL_TYPE = {
    "bert": "BertTokenizer",
    "distilbert": "DistilBertTokenizer",
    "roberta": "RobertaTokenizer",
    "xlm-roberta": "XLMRobertaTokenizer",
}
_UNLIMITED = 10**30


@dataclass(frozen=True)
class Tokenizer:
    """The parts of a tokenizer that ncdb uses. The fields have the same names as in transformers."""

    backend_tokenizer: Any
    model_max_length: int
    all_special_tokens: frozenset[str]
    unk_token: str | None
    cls_token_id: int | None
    mask_token_id: int | None

    def __post_init__(self) -> None:
        self.backend_tokenizer.no_truncation()
        self.backend_tokenizer.no_padding()
        # A literal "[SEP]" in a sentence must be tokenized as ordinary text.
        self.backend_tokenizer.encode_special_tokens = True
        # Freeing the default method's vocabulary at exit takes 0.3 s, a tenth of scoring one compound. This
        # reference cycle leaves it to the garbage collector, which the command line freezes before it exits.
        vars(self)["_cycle"] = self

    @property
    def has_cls(self) -> bool:
        return self.cls_token_id in self.backend_tokenizer.encode("").ids


@lru_cache(maxsize=4)
def load_tokenizer(model: str, revision: str) -> Tokenizer:
    with hub.explained_failures(model):
        return read_plain_tokenizer(model, revision) or load_by_transformers(model, revision)


def load_by_transformers(model: str, revision: str) -> Tokenizer:
    hub.fetch_tokenizer_options(model, revision)
    loaded = load_fast_tokenizer(model, revision)
    return Tokenizer(
        loaded.backend_tokenizer,
        loaded.model_max_length,
        frozenset(loaded.all_special_tokens),
        loaded.unk_token,
        loaded.cls_token_id,
        loaded.mask_token_id,
    )


def read_plain_tokenizer(model: str, revision: str) -> Tokenizer | None:
    """Read a tokenizer without transformers. Return None unless its class is tested to match transformers."""
    config = hub.read_config(model, revision)
    if (default_class := _CLASS_OF_MODEL_TYPE.get(config.get("model_type", ""))) is None:
        return None
    file = hub.fetch_tokenizer(model, revision)
    options = hub.read_json(file.with_name("tokenizer_config.json"))
    if "added_tokens_decoder" not in options:
        options |= hub.read_json(file.with_name("special_tokens_map.json"))
    kind = (options.get("tokenizer_class") or config.get("tokenizer_class") or default_class).removesuffix(
        "Fast"
    )
    is_known = kind in (*_CLASS_OF_MODEL_TYPE.values(), *_GENERIC_CLASSES) and "auto_map" not in options
    if not is_known or not file.exists():
        return None
    backend = tokenizers.Tokenizer.from_file(str(file))
    defaults = {} if kind in _GENERIC_CLASSES else _ROBERTA_TOKENS if "Roberta" in kind else _BERT_TOKENS
    given = {role: options.get(f"{role}_token", defaults.get(role)) for role in _ROBERTA_TOKENS}
    named = {
        role: token["content"] if isinstance(token, dict) else token for role, token in given.items() if token
    }
    ids = {role: backend.token_to_id(token) for role, token in named.items()}
    added = map(backend.token_to_id, hub.read_json(file.with_name("added_tokens.json")))
    if None in (*ids.values(), *added):
        return None
    _apply_options(backend, kind, options, {role: (named[role], ids[role]) for role in named})
    limit = options.get("model_max_length") or options.get("max_len") or _UNLIMITED
    return Tokenizer(
        backend, int(limit), frozenset(named.values()), named.get("unk"), ids.get("cls"), ids.get("mask")
    )


def _apply_options(
    backend: Any, kind: str, options: Mapping[str, Any], special: Mapping[str, tuple[str, Any]]
) -> None:
    """Override tokenizer.json with the tokenizer class's defaults and options, as transformers does."""
    if kind.endswith("BertTokenizer"):
        backend.normalizer = normalizers.BertNormalizer(
            handle_chinese_chars=options.get("tokenize_chinese_chars", True),
            strip_accents=options.get("strip_accents"),
            lowercase=options.get("do_lower_case", True),
        )
        backend.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
        backend.post_processor = processors.BertProcessing(special["sep"], special["cls"])
    elif kind == "RobertaTokenizer":
        has_space = options.get("add_prefix_space", False)
        backend.normalizer = None
        backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=has_space)
        backend.post_processor = processors.RobertaProcessing(
            special["sep"], special["cls"], options.get("trim_offsets", True), has_space
        )
    elif kind == "XLMRobertaTokenizer":
        steps: Any = backend.normalizer
        steps = steps if isinstance(steps, normalizers.Sequence) else [steps]
        backend.normalizer = next((step for step in steps if isinstance(step, normalizers.Precompiled)), None)
        marks = pre_tokenizers.Metaspace(
            prepend_scheme="always" if options.get("add_prefix_space", True) else "never"
        )
        backend.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizers.WhitespaceSplit(), marks])
        backend.post_processor = processors.BertProcessing(special["eos"], special["bos"])
