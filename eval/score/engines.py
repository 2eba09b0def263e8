"""What every peer needs: its CPU time, its sample rate and frames, and its library or model."""

from __future__ import annotations

import ctypes as ct
import ctypes.util
import importlib.util
import resource
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt
import soxr

Audio = npt.NDArray[np.float32]

PTR = ct.c_void_p
PCM_SCALE = 32768.0


class CpuMeter:
    """Adds up the CPU time spent in engines, without set-up, resampling and conversion."""

    def __init__(self) -> None:
        self.seconds = 0.0

    @staticmethod
    def _now() -> float:
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.process_time() + children.ru_utime + children.ru_stime

    @contextmanager
    def running(self) -> Iterator[None]:
        start = self._now()
        yield
        self.seconds += self._now() - start


ENGINE_CPU = CpuMeter()


def as_f32(x: np.ndarray) -> Audio:
    return np.ascontiguousarray(x, dtype=np.float32)


def as_pcm16(x: Audio) -> npt.NDArray[np.int16]:
    return np.clip(np.rint(x * PCM_SCALE), -32768, 32767).astype(np.int16)


def required(ref: Audio | None) -> Audio:
    if ref is None:
        raise ValueError("this peer needs a reference channel")
    return ref


def resample(x: Audio, source: int, target: int) -> Audio:
    return x if source == target else as_f32(soxr.resample(x, source, target, "VHQ"))


def restore(x: Audio, source: int, target: int, length: int) -> Audio:
    """Resamples back to the caller's rate and exact length."""
    x = resample(x, source, target)[:length]
    return np.pad(x, (0, length - len(x)))


def framed(x: Audio, frame: int, delay: int) -> Audio:
    """A copy of `x` as rows of `frame` samples, zero-padded enough to flush `delay` samples."""
    return np.pad(x, (0, delay + -(len(x) + delay) % frame)).reshape(-1, frame)


def aligned(frames: np.ndarray, delay: int, length: int) -> Audio:
    """Undoes `framed` on an engine's output, and removes the engine's delay."""
    return as_f32(frames.reshape(-1)[delay : delay + length])


def rows(frames: np.ndarray) -> range:
    """The address of each row. The caller keeps `frames` alive."""
    start = frames.ctypes.data
    return range(start, start + frames.nbytes, frames.strides[0])


def bind(lib: ct.CDLL, name: str, result: Any, *arguments: Any) -> Callable[..., Any]:
    """A C function with its prototype."""
    return ct.CFUNCTYPE(result, *arguments)((name, lib))


def package_file(package: str, relative: str) -> str:
    """A file that a wheel ships, found without importing the wheel or its dependencies."""
    spec = importlib.util.find_spec(package)
    if spec is None or not spec.submodule_search_locations:
        raise ModuleNotFoundError(f"{package} is not installed")
    return str(Path(spec.submodule_search_locations[0], relative))


@cache
def onnx_model(package: str, relative: str) -> Any:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    return onnxruntime.InferenceSession(
        package_file(package, relative), options, providers=["CPUExecutionProvider"]
    )


# Neural networks
