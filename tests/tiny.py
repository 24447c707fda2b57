"""Real architectures in miniature, with seeded weights and a vocabulary from the sample."""

import re
import string
from collections import Counter
from functools import cache
from pathlib import Path

import ncdb
from ncdb.inputs.records import Passage

SIZES = {
    "vocab_size": 2000,
    "hidden_size": 16,
    "num_hidden_layers": 3,
    "num_attention_heads": 2,
    "intermediate_size": 32,
}


def passage(text, modifier, head):
    start = text.index(modifier)
    head_start = text.index(head, start)
    return Passage(text, (start, start + len(modifier)), (head_start, head_start + len(head)))


@cache
def vocabulary():
    """The letters, so that any English word has pieces, and the sample's commonest words."""
    text = (Path(ncdb.__file__).parent / "sample" / "sentences.tsv").read_text(encoding="utf-8").lower()
    letters = string.ascii_lowercase + string.digits
    special = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    words = [word for word, _ in Counter(re.findall("[a-z]{2,}", text)).most_common()]
    pieces = [*special, *letters, *string.punctuation, *(f"##{letter}" for letter in letters), *words]
    return {piece: number for number, piece in enumerate(pieces[: SIZES["vocab_size"]])}


def save_tiny(folder, architecture="Bert", seed=0, **options):
    """Saves `transformers.{architecture}Config(**options)`'s model, and returns the folder as text."""
    import transformers

    config = getattr(transformers, f"{architecture}Config")(**SIZES | options)
    if architecture == "DistilBert":
        del config.intermediate_size
    return save_model(folder, transformers.AutoModel.from_config(config), seed)


def save_model(folder, model, seed=0, **options):
    import torch
    import transformers

    # A new model's biases are 0 and its norms 1, which would hide a pass that leaves them out.
    generator = torch.Generator().manual_seed(seed)
    for name, weight in model.named_parameters():
        is_scale = weight.dim() == 1 and name.endswith("weight")
        weight.data.copy_(is_scale + 0.2 * torch.randn(weight.shape, generator=generator))
    model.save_pretrained(folder, **options)
    transformers.BertTokenizer(vocabulary(), model_max_length=512).save_pretrained(folder)
    return str(folder)
