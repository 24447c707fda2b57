"""Measures what each choice that the second paper leaves open adds to its network's F1.

    python benchmarks/classifier.py WAREHOUSE

The warehouse needs labels and vectors. The figures come from four-fold cross-validation within the training
and validation parts of seed 0, so that seed's test part plays no role in any choice.
"""

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import torch
from scipy.stats import mannwhitneyu
from torch import nn

from ncdb.labels.classify import network
from ncdb.labels.classify.examples import Array, Examples, unit_rows
from ncdb.labels.classify.experiment import read_dataset
from ncdb.labels.classify.models import BEST, MODELS
from ncdb.warehouse import Warehouse

N_FOLDS = 4


@dataclass(frozen=True)
class Choices:
    scaling: Callable[[Array], Array] = unit_rows
    activation: type[nn.Module] = nn.ReLU
    drops_inputs: bool = False
    learning_rate: float = network.LEARNING_RATE
    class_weight: float = 1.0


def train(examples: Examples, labels: Array, part: Array, choices: Choices) -> Iterator[tuple[str, Array]]:
    """Train once, and yield the probabilities of all rows under each way to stop."""
    features = np.hstack([choices.scaling(words) for words in (examples.c, examples.m, examples.h)])
    known, is_validation = features[part == "train"], part == "validation"
    x, y = torch.tensor((features - known.mean(axis=0)) / known.std(axis=0)), torch.tensor(labels).long()
    torch.manual_seed(0)
    layers = [nn.Linear(x.shape[1], x.shape[1]), choices.activation(), nn.Linear(x.shape[1], 2)]
    layers.insert(0 if choices.drops_inputs else 2, nn.Dropout(network.DROPOUT))
    model = nn.Sequential(*layers)
    average = torch.optim.swa_utils.AveragedModel(
        model, avg_fn=lambda old, new, n: old.lerp(new, 1 / min(int(n) + 1, network.AVERAGED_EPOCHS))
    )
    optimizer = torch.optim.Adam(model.parameters(), choices.learning_rate, fused=True)
    loss = nn.CrossEntropyLoss(torch.tensor([1, choices.class_weight]))
    rows, is_held = torch.tensor(np.flatnonzero(part == "train")), part != "train"
    plain, averaged = np.zeros((2, network.MAX_EPOCHS, len(x)))
    for epoch in range(network.MAX_EPOCHS):
        model.train()
        for batch in rows[torch.randperm(len(rows))].split(network.BATCH_SIZE):
            optimizer.zero_grad()
            loss(model(x[batch]), y[batch]).backward()
            optimizer.step()
        average.update_parameters(model)
        for history, version in (plain, model), (averaged, average):
            history[epoch, is_held] = version.eval()(x[is_held]).double().softmax(1)[:, 1].detach().numpy()
        if network.has_stopped_improving(list(averaged[: epoch + 1, is_validation]), labels[is_validation]):
            break
    right = np.where(labels, plain, 1 - plain)[: epoch + 1, is_validation]
    yield "lowest loss", plain[np.log(right + 1e-12).mean(axis=1).argmax()]
    yield "no gain in loss or F1", plain[epoch]
    yield "the same, averaged", averaged[epoch]


def show(name: str, probabilities: Array, labels: Array) -> None:
    answers = probabilities >= 0.5
    f1 = 2 * (answers & labels).sum() / (answers.sum() + labels.sum())
    auc = mannwhitneyu(probabilities[labels], probabilities[~labels])[0] / labels.sum() / (~labels).sum()
    print(f"| {name} | {f1:.3f} | {(answers == labels).mean():.3f} | {auc:.3f} |", flush=True)


def main(db: str) -> None:
    with Warehouse.open(db) as warehouse:
        dataset = read_dataset(warehouse, None, None, unchecked=True)
        is_used = dataset.split(warehouse, "random", 0)["part"].to_numpy() != "test"
    examples, labels = dataset.examples[is_used], dataset.is_noncompositional[is_used]
    # Dealing out the shuffled compounds class by class stratifies the folds and their validation parts.
    place = np.lexsort([np.random.default_rng(0).random(len(labels)), labels]).argsort()
    folds, inner = place % N_FOLDS, np.where(place // N_FOLDS % 7, "train", "validation")
    parts = [np.where(folds == fold, "held", inner) for fold in range(N_FOLDS)]

    print("| training | F1 at 0.5 | accuracy | AUC |\n|---|---|---|---|")
    for name in "predict([c,m,h])", BEST:
        probabilities = np.zeros(len(labels))
        for part in parts:
            is_held = part == "held"
            fitted = MODELS[name].fit(examples[~is_held], labels[~is_held], part[~is_held] == "validation", 0)
            probabilities[is_held] = MODELS[name].predict(fitted.parameters, examples[is_held])
        show(f"ncdb's {name}", probabilities, labels)
    for name, choices in {
        "vectors of any length": Choices(scaling=np.asarray),
        "unit vectors": Choices(),
        "class weight 3": Choices(class_weight=3.0),
        "tanh": Choices(activation=nn.Tanh),
        "dropout on the inputs": Choices(drops_inputs=True),
        "learning rate 0.004": Choices(learning_rate=0.004),
    }.items():
        runs = [dict(train(examples, labels, part, choices)) for part in parts]
        for stop in runs[0]:
            show(f"{name}; {stop}", np.choose(folds, [run[stop] for run in runs]), labels)


if __name__ == "__main__":
    main(sys.argv[1])
