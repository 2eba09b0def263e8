"""The Noise stage around the network, at 48 kHz: Rust's features, and a gain that has gradients."""

import subprocess
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from .corpus import Signal
from .network import BANDS, FEATURES

SIZE, HOP = 1536, 240
# The bands of one bin, whose phase is turned too. Then, up to 24 kHz, how many have 4, 16 and 32.
NARROW = 128
ZONES = {4: 32, 16: 16, 32: 8}
AUDIBLE = NARROW + sum(ZONES.values())


class Features:
    """The `dsp` crate's `features` example, kept running."""

    def __init__(self, program: Path) -> None:
        self.process = subprocess.Popen([program], stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def of(self, x: Signal) -> Tensor:
        """For each frame: the features, and then the hints."""
        assert self.process.stdin and self.process.stdout
        self.process.stdin.write(len(x).to_bytes(4, "little") + x.astype("<f4").tobytes())
        self.process.stdin.flush()
        features = np.empty((len(x) // HOP, FEATURES + 1, BANDS), "<f4")
        if self.process.stdout.readinto(features) != features.nbytes:  # type: ignore[attr-defined]
            raise RuntimeError("the features program has stopped")
        return torch.from_numpy(features).half()


def quarter_sine(count: int, length: int, like: Tensor) -> Tensor:
    return torch.sin(0.5 * torch.pi * (torch.arange(count, device=like.device) + 0.5) / length)


def gains(bands: Tensor) -> Tensor:
    """Each bin's complex gain, from each band's logit and the tangent of its phase."""
    logit, tangent = bands.unbind(-1)
    narrow, *wide = logit.sigmoid().split([NARROW, *ZONES.values(), BANDS - AUDIBLE], -1)[:-1]
    tangent = functional.pad(tangent[..., 1:NARROW], (1, 0))
    real = narrow * (1 + tangent**2).rsqrt()
    bins = [x[..., None].expand(*x.shape, n).flatten(-2) for x, n in zip(wide, ZONES, strict=True)]
    return torch.cat([torch.complex(real, real * tangent), *bins, bins[-1][..., -1:]], -1)


def clean(x: Tensor, bands: Tensor) -> Tensor:
    """Applies the network's output to scenes. The last hop is unfinished, and is left out."""
    rise, fall = quarter_sine(SIZE - HOP, SIZE - HOP, x) ** 2, quarter_sine(HOP, HOP, x).flip(0)
    analysis = torch.cat([rise, fall])
    synthesis = quarter_sine(2 * HOP, HOP, x) ** 2 / analysis[-2 * HOP :]
    spectra = torch.fft.rfft(functional.pad(x, (SIZE - HOP, 0)).unfold(-1, SIZE, HOP) * analysis)
    removed = torch.fft.irfft(spectra * (1 - gains(bands).transpose(0, 1)))
    older, newer = (removed[..., -2 * HOP :] * synthesis).chunk(2, -1)
    return x[:, :-HOP] - (newer[:, :-1] + older[:, 1:]).flatten(1)
