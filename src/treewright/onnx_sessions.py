"""Opening an ONNX graph, with the settings that every network runs under."""

import os

import onnxruntime

from treewright.errors import ModelError


def open_graph(graph: bytes) -> onnxruntime.InferenceSession:
    """Return a session on one CPU thread, which reads no file and sends no telemetry."""
    onnxruntime.disable_telemetry_events()  # Windows' TraceLogging ignores ORT_DISABLE_TELEMETRY
    options = onnxruntime.SessionOptions()
    # With no thread pool a session survives fork, and one job takes one core.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_mem_pattern = False  # it would keep a plan for every shape of batch
    options.enable_cpu_mem_arena = False  # an arena for each graph would crowd the cache
    options.log_severity_level = 4
    options.add_session_config_entry("session.load_model_format", "ONNX")
    # A graph can name files that hold its weights. Have them sought where no file can be.
    options.add_session_config_entry(
        "session.model_external_initializers_file_folder_path", os.devnull
    )
    try:
        return onnxruntime.InferenceSession(
            graph,
            options,
            ["CPUExecutionProvider"],
            enable_fallback=False,
            disabled_optimizers=["SkipLayerNormFusion"],  # five times slower than what it fuses
        )
    except Exception as error:  # ONNX Runtime's errors have no narrower base
        raise ModelError(f"a network in the model does not load ({error})") from None
