"""The paper's network: one hidden layer as wide as the input, dropout, and two outputs."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from ncdb.labels.classify.examples import Array, Examples, FitResult, Tensors, column_scales, unit_rows

DROPOUT = 0.75
# The paper does not give the other hyperparameters. benchmarks/classifier.py compares the choices.
MIN_HIDDEN = 50
BATCH_SIZE = 128
LEARNING_RATE = 1e-3
MAX_EPOCHS = 100
PATIENCE = 10
MIN_GAIN = 0.005
AVERAGED_EPOCHS = 5


@dataclass(frozen=True)
class Network:
    inputs: Callable[[Examples], list[Array]]

    def fit(self, examples: Examples, labels: Array, is_validation: Array, seed: int) -> FitResult:
        features = self._unit_features(examples)
        mean, scale = features[~is_validation].mean(axis=0), column_scales(features[~is_validation])
        layers, probabilities = _train((features - mean) / scale, labels, is_validation, seed)
        return FitResult({"unit_mean": mean, "scale": scale, **layers}, probabilities)

    def predict(self, parameters: Tensors, examples: Examples) -> Array:
        if "unit_mean" in parameters:
            centred = self._unit_features(examples) - parameters["unit_mean"]
        else:  # Older files learnt from vectors of any length.
            centred = np.column_stack(self.inputs(examples)) - parameters["mean"]
        return _probabilities(parameters, centred / parameters["scale"])

    def _unit_features(self, examples: Examples) -> Array:
        """Scale each word's vector to length 1, and leave a cosine as it is."""
        return np.column_stack([unit_rows(part) if part.ndim > 1 else part for part in self.inputs(examples)])


def has_stopped_improving(history: list[Array], labels: Array) -> bool:
    """Say whether neither the loss nor the F1 of each epoch's probabilities has gained for a while.

    The loss alone would stop too early: it is lowest before the network has learnt the rare class.
    """
    probabilities = np.array(history)
    answers = probabilities >= 0.5
    f1 = 2 * (answers & labels).sum(axis=1) / np.maximum(answers.sum(axis=1) + labels.sum(), 1)
    likelihood = np.log(np.where(labels, probabilities, 1 - probabilities) + 1e-12).mean(axis=1)
    return len(history) > PATIENCE and all(
        measure[-PATIENCE:].max() < measure[:-PATIENCE].max() + MIN_GAIN for measure in (f1, likelihood)
    )


def _probabilities(layers: Tensors, features: Array) -> Array:
    hidden = np.maximum(features @ layers["hidden.weight"].T + layers["hidden.bias"], 0)
    logits = hidden @ layers["output.weight"].T + layers["output.bias"]
    return np.asarray(softmax(logits.astype(np.float64), axis=1)[:, 1])


def _train(features: Array, labels: Array, is_validation: Array, seed: int) -> tuple[Tensors, Array]:
    """Return the layers, and the validation rows' probabilities from before those were learnt too."""
    # Imported here, so that predicting with a saved model starts quickly.
    import torch
    from torch import nn

    x, y = torch.tensor(features), torch.tensor(labels).long()
    width = max(x.shape[1], MIN_HIDDEN)
    with torch.random.fork_rng(devices=[]), ExitStack() as restore:
        # Steps this small gain little from more threads, and on a busy machine they wait for each other.
        restore.callback(torch.set_num_threads, torch.get_num_threads())
        torch.set_num_threads(1)
        torch.manual_seed(seed)
        network = nn.Sequential()
        network.add_module("hidden", nn.Linear(x.shape[1], width))
        network.add_module("nonlinearity", nn.ReLU())
        network.add_module("dropout", nn.Dropout(DROPOUT))
        network.add_module("output", nn.Linear(width, 2))
        optimizer = torch.optim.Adam(network.parameters(), LEARNING_RATE, fused=True)
        averages = {name: tensor.clone() for name, tensor in network.state_dict().items()}

        def train_epoch(rows: Array, number: int) -> Tensors:
            """Pass over the rows once, and return the moving average of the layers."""
            for batch in torch.tensor(rows)[torch.randperm(len(rows))].split(BATCH_SIZE):
                optimizer.zero_grad()
                nn.functional.cross_entropy(network(x[batch]), y[batch]).backward()
                optimizer.step()
            for name, tensor in network.state_dict().items():
                averages[name].lerp_(tensor, 1 / min(number, AVERAGED_EPOCHS))
            return {name: tensor.numpy() for name, tensor in averages.items()}

        history = []
        for number in range(1, MAX_EPOCHS + 1):
            layers = train_epoch(np.flatnonzero(~is_validation), number)
            history.append(_probabilities(layers, features[is_validation]))
            if has_stopped_improving(history, labels[is_validation]):
                break
        for _ in range(AVERAGED_EPOCHS):
            layers = train_epoch(np.arange(len(x)), AVERAGED_EPOCHS)
    return layers, history[-1]
