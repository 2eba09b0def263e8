"""Puts trained weights into the engine, with the audio that holds Rust's network to PyTorch's.

Usage: python -m eval.guide.install CHECKPOINT [FEATURES_PROGRAM]
"""

import sys
from pathlib import Path

import soundfile
import torch

from . import stage
from .corpus import RATE
from .network import Network

INPUT, OUTPUT = "assets/noisy.wav", "tests/engine/guided.wav"
SAMPLES = 3 * RATE // 2


def main(checkpoint: str, program: str = "target/release/examples/features") -> None:
    network = Network()
    network.load_state_dict(torch.load(checkpoint, "cpu"))
    network.to_engine()
    network.from_engine()

    x = soundfile.read(INPUT, SAMPLES, dtype="float32")[0]
    features = stage.Features(Path(program)).of(x).float()
    with torch.no_grad():
        bands = network(features.mT[:, None], network.at_rest(1))[0]
        soundfile.write(OUTPUT, stage.clean(torch.from_numpy(x)[None], bands)[0], RATE, "PCM_24")


if __name__ == "__main__":
    main(*sys.argv[1:])
