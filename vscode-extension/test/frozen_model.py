"""`export PATH WEIGHT` writes a model whose batch is frozen at 1, and `run PATH BATCH` gives it ones in onnxruntime."""

import sys

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper, parser
from onnxruntime.capi.onnxruntime_pybind11_state import Fail, InvalidArgument, RuntimeException

TRACE = 'File "/far/away/code.py", line 2, in forward\n    x = x.reshape(1, 200)'


def export(path, weight):
    model = parser.parse_model(f"""<ir_version: 10, opset_import: ["": 18]>
        net{weight} (float[batch, 4, 50] x) => (float[batch, 30] y) <int64[2] to = {{1, 200}}> {{
            flat = Reshape(x, to)
            y = MatMul(flat, w)
        }}""")
    model.graph.initializer.append(numpy_helper.from_array(np.full((200, 30), weight, np.float32), "w"))
    helper.set_metadata_props(model.graph.node[0], {"pkg.torch.onnx.stack_trace": TRACE})
    onnx.save(model, path)


def run(path, batch):
    onnxruntime.set_default_logger_severity(4)
    session = onnxruntime.InferenceSession(path)
    try:
        [y] = session.run(None, {"x": np.ones((batch, 4, 50), np.float32)})
    except (Fail, InvalidArgument, RuntimeException):
        print("refused")
    else:
        print(list(y.shape), "of", *(f"{value:g}" for value in np.unique(y)))


command, path, number = sys.argv[1:]
{"export": export, "run": run}[command](path, int(number))
