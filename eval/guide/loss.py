"""How far a scene is from what was wanted, in dB, so that easy and hard scenes count alike.

Scenes have an RMS of 1. Each measure has a floor, under which nobody would hear a gain.
"""

import torch
from torch import Tensor
from torch.nn import functional

from .corpus import RATE
from .hearing import disturbance
from .scenes import NOTHING
from .stage import HOP, SIZE

COMPRESSION = 0.3


def decibels(power: Tensor) -> Tensor:
    return 10 * power.log10()


def spectrogram(x: Tensor, size: int) -> Tensor:
    window = torch.hann_window(size, device=x.device)
    return torch.fft.rfft(x.unfold(-1, size, size // 2) * (window / window.norm()))


def power(spectra: Tensor) -> Tensor:
    return torch.view_as_real(spectra).square().sum(-1)


def waveform(out: Tensor, wanted: Tensor) -> Tensor:
    return decibels((out - wanted).square().mean(-1) + 5e-4)


def compressed(out: Tensor, wanted: Tensor) -> Tensor:
    """On compressed spectra. Sound that is lost counts for more than noise that is left."""
    sizes = [(power(x) + 1e-6) ** (COMPRESSION / 2) for x in (out, wanted)]
    shrunk = [
        x * size ** (1 - 1 / COMPRESSION) for x, size in zip((out, wanted), sizes, strict=True)
    ]
    excess = sizes[0] - sizes[1]
    error = 0.7 * (excess.square() + 0.3 * (-excess).relu().square())
    error = error + 0.3 * power(shrunk[0] - shrunk[1])
    hz = torch.linspace(0, RATE / 2, out.shape[-1], device=out.device)
    return decibels((error * torch.where(hz < 8_000, 1, 0.3)).mean((1, 2)) + 2e-4)


def distances(out: Tensor, wanted: Tensor) -> Tensor:
    """Three for each scene: of the waveform, the spectrum and what is heard."""
    long, short = ([spectrogram(x, size) for x in (out, wanted)] for size in (SIZE, SIZE // 3))
    spectral = 0.6 * compressed(*long) + 0.4 * compressed(*short)
    heard = decibels(disturbance(*map(power, long)).square() + 0.25)
    return torch.stack([waveform(out, wanted), spectral, heard], -1)


def labels(wanted: Tensor, noise: Tensor, material: Tensor) -> Tensor:
    """By frame of the core and scene: the material if it was audible in the last 150 ms."""
    wanted, noise = (x.unflatten(-1, (-1, 2 * HOP)).square().mean(-1) for x in (wanted, noise))
    audible = (wanted > 0.3 * noise) & (wanted > 0.01)
    lately = functional.max_pool1d(functional.pad(audible.float(), (14, 0)), 15, 1)
    return torch.where(lately > 0, material[:, None], NOTHING).T
