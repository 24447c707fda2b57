"""Times one layer of BERT-base in ncdb, ONNX Runtime and OpenVINO, on one thread.

    pip install onnx onnxruntime && pip install --no-deps openvino
    python -m benchmarks.engines

The sentences are equally long, so no engine needs padding. `--no-deps` leaves out OpenVINO's telemetry.
"""

import os
import statistics
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from tabulate import tabulate
from threadpoolctl import threadpool_limits

from ncdb.encode.attention import attend
from ncdb.encode.bert import BertShape
from ncdb.encode.unpadded import _Block

N_SENTENCES, LENGTH, WIDTH, INNER, N_HEADS = 30, 34, 768, 3072, 12
GENERATOR = np.random.default_rng(0)
STATES = GENERATOR.standard_normal((N_SENTENCES, LENGTH, WIDTH), np.float32)

Layer = Callable[[], object]


def floats(*shape: int) -> Any:
    return GENERATOR.standard_normal(shape, np.float32) * 0.03


def small_integers(*shape: int) -> Any:
    return GENERATOR.integers(-63, 63, shape, np.int8)


def ncdb_layer(precision: str) -> Layer:
    shape = BertShape("bert", 1, WIDTH, N_HEADS, INNER, 512, 1e-12, None, True)
    block = _Block(shape, lambda name: torch.from_numpy(floats(*shape.weight_shapes()[name])), 0, precision)
    states = torch.from_numpy(STATES).flatten(0, 1)
    return lambda: block.finish(attend(block.project(states), [(N_SENTENCES, LENGTH)], N_HEADS), states)


def onnx_runtime_layer(precision: str) -> Layer:
    """Build the layer from ONNX Runtime's fused operators. Its int8 uses one range for the whole batch."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime
    from onnx import TensorProto, helper, numpy_helper

    nodes, weights = [], []

    def apply(kind: str, *inputs: Any, domain: str = "com.microsoft", **options: Any) -> str:
        def name_of(value: Any) -> str:
            weights.append(numpy_helper.from_array(value, f"weight{len(weights)}"))
            return weights[-1].name

        names = [item if isinstance(item, str) else name_of(item) for item in inputs]
        nodes.append(helper.make_node(kind, names, [f"node{len(nodes)}"], domain=domain, **options))
        return nodes[-1].output[0]

    def product(rows: str, n_in: int = WIDTH, n_out: int = WIDTH) -> str:
        if precision == "float32":
            return apply("MatMul", rows, floats(n_in, n_out), domain="")
        return apply("DynamicQuantizeMatMul", rows, small_integers(n_in, n_out), abs(floats(n_out)) / 30)

    def norm(rows: str, skipped: str) -> str:
        return apply("SkipLayerNormalization", rows, skipped, *floats(3, WIDTH))

    mixed = apply("MultiHeadAttention", *map(product, ["states"] * 3), floats(3 * WIDTH), num_heads=N_HEADS)
    middle = norm(product(mixed), "states")
    last = norm(product(apply("BiasGelu", product(middle, n_out=INNER), floats(INNER)), INNER), middle)
    ends = [[helper.make_tensor_value_info(end, TensorProto.FLOAT, STATES.shape)] for end in ("states", last)]
    versions = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
    graph = helper.make_graph(nodes, "layer", *ends, weights)
    model = helper.make_model(graph, ir_version=10, opset_imports=versions).SerializeToString()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    return lambda: session.run(None, {"states": STATES})


def openvino_layer(precision: str) -> Layer:
    """Build the layer in OpenVINO with dynamic quantisation, since static ranges need calibration."""
    import openvino
    import openvino.opset13 as ops

    def product(rows: Any, n_in: int = WIDTH, n_out: int = WIDTH) -> Any:
        weight = floats(n_out, n_in)
        if precision == "int8":
            weight = ops.multiply(ops.convert(small_integers(n_out, n_in), "f32"), abs(floats(n_out, 1)) / 30)
        return ops.add(ops.matmul(rows, weight, False, True), floats(n_out))

    def norm(rows: Any, skipped: Any) -> Any:
        normal = ops.mvn(ops.add(rows, skipped), [-1], True, 1e-12, "inside_sqrt")
        return ops.add(ops.multiply(normal, floats(WIDTH)), floats(WIDTH))

    states, by_head = ops.parameter([-1, -1, WIDTH], np.float32), [0, 2, 1, 3]
    split = (ops.reshape(product(states), [0, 0, N_HEADS, WIDTH // N_HEADS], True) for _ in range(3))
    mixed = ops.scaled_dot_product_attention(*(ops.transpose(part, by_head) for part in split))
    middle = norm(product(ops.reshape(ops.transpose(mixed, by_head), [0, 0, WIDTH], True)), states)
    last = norm(product(ops.gelu(product(middle, n_out=INNER), "erf"), INNER), middle)
    options = {
        "INFERENCE_NUM_THREADS": 1,
        "INFERENCE_PRECISION_HINT": "f32",
        "DYNAMIC_QUANTIZATION_GROUP_SIZE": "128",
        "ENABLE_CPU_PINNING": False,
    }
    compiled = openvino.Core().compile_model(openvino.Model([last], [states]), "CPU", options)
    return lambda: compiled([STATES], share_outputs=True)


def main() -> None:
    torch.set_num_threads(1)
    engines = {"ncdb": ncdb_layer, "ONNX Runtime": onnx_runtime_layer, "OpenVINO": openvino_layer}
    precisions = ("float32", "int8")
    layers = {(name, precision): engines[name](precision) for name in engines for precision in precisions}
    seconds: dict[tuple[str, str], list[float]] = {key: [] for key in layers}
    with threadpool_limits(1), torch.inference_mode():
        for key in [*layers] * 15:
            start = time.process_time()
            layers[key]()
            seconds[key].append(time.process_time() - start)
    rows = [
        [name, *(statistics.median(seconds[name, kind]) * 1e3 for kind in precisions)] for name in engines
    ]
    print(tabulate(rows, ["ms a layer", *precisions], "github", floatfmt=".1f"))


if __name__ == "__main__":
    main()
