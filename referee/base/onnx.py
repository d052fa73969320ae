"""Runs networks with ONNX Runtime."""

from pathlib import Path

import onnxruntime

from referee.base.arrays import Floats
from referee.base.errors import SetupError
from referee.base.language import tr

# Older Windows builds ignore the environment switch that the package sets.
onnxruntime.disable_telemetry_events()


def open_network(model: str | bytes, *, fixed_size: bool = True) -> onnxruntime.InferenceSession:
    """On one thread: the other core is for capture and the page."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    options.enable_cpu_mem_arena = False  # each network would keep its own, 20 MB in all, and be no faster
    options.enable_mem_pattern = fixed_size  # or memory is kept for every size of input
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


class Network:
    """One of ours, with one input."""

    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise SetupError(tr("The model {path} is missing. Install the referee again.", path=path))
        try:
            self._session = open_network(path.read_bytes())  # as bytes, so that any path will do on Windows
        except Exception as error:  # ONNX Runtime's errors share no narrower class.
            raise SetupError(
                tr("The model {path} does not load ({error}). Install the referee again.", path=path, error=error)
            ) from error
        self._input = self._session.get_inputs()[0].name

    def run(self, batch: Floats) -> list[Floats]:
        """Every output for a float32 batch."""
        return list(self._session.run(None, {self._input: batch}))
