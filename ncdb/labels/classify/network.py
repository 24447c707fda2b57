"""The paper's network: one hidden layer as wide as the input, dropout, and two outputs."""

import math
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from ncdb.labels.classify.examples import Array, Examples, FitResult, Tensors, column_scales

DROPOUT = 0.75
# The paper does not give the other hyperparameters.
MIN_HIDDEN = 50
BATCH_SIZE = 128
LEARNING_RATE = 1e-3
MAX_EPOCHS = 200
PATIENCE = 4


@dataclass(frozen=True)
class Network:
    inputs: Callable[[Examples], list[Array]]

    def fit(self, examples: Examples, labels: Array, is_validation: Array, seed: int) -> FitResult:
        features = np.column_stack(self.inputs(examples))
        mean, scale = features[~is_validation].mean(axis=0), column_scales(features[~is_validation])
        layers = _train((features - mean) / scale, labels, is_validation, seed)
        parameters = {"mean": mean, "scale": scale, **layers}
        return FitResult(parameters, self.predict(parameters, examples[is_validation]))

    def predict(self, parameters: Tensors, examples: Examples) -> Array:
        features = (np.column_stack(self.inputs(examples)) - parameters["mean"]) / parameters["scale"]
        hidden = np.maximum(features @ parameters["hidden.weight"].T + parameters["hidden.bias"], 0)
        logits = hidden @ parameters["output.weight"].T + parameters["output.bias"]
        return np.asarray(softmax(logits.astype(np.float64), axis=1)[:, 1])


def _train(features: Array, labels: Array, is_validation: Array, seed: int) -> Tensors:
    """Train with early stopping, and return the layers from the epoch with the lowest validation loss."""
    # Imported here, so that predicting with a saved model starts quickly.
    import torch
    from torch import nn

    x, y = torch.tensor(features[~is_validation]), torch.tensor(labels[~is_validation]).long()
    val_x, val_y = torch.tensor(features[is_validation]), torch.tensor(labels[is_validation]).long()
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
        best: Tensors = {}
        best_loss, best_epoch = math.inf, 0
        for epoch in range(MAX_EPOCHS):
            network.train()
            for batch in torch.randperm(len(x)).split(BATCH_SIZE):
                optimizer.zero_grad()
                nn.functional.cross_entropy(network(x[batch]), y[batch]).backward()
                optimizer.step()
            network.eval()
            with torch.no_grad():
                loss = nn.functional.cross_entropy(network(val_x), val_y).item()
            if loss < best_loss:
                best_loss, best_epoch = loss, epoch
                best = {name: tensor.numpy().copy() for name, tensor in network.state_dict().items()}
            elif epoch - best_epoch >= PATIENCE:
                break
    return best
