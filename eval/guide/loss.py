"""How far a scene is from what was wanted, in dB, so that easy and hard scenes count alike.

Scenes have an RMS of 1. Each measure has a floor, under which nobody would hear a gain.
"""

from functools import cache

import torch
from torch import Tensor
from torch.nn import functional

from .corpus import RATE
from .scenes import NOTHING
from .stage import HOP, SIZE

COMPRESSION = 0.3
CRITICAL_BANDS = 42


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


@cache
def critical_bands(device: torch.device) -> Tensor:
    """Sums bins into bands that are equally wide to the ear, from 100 Hz to 8 kHz."""
    bark = 6 * torch.asinh(torch.linspace(0, RATE / 2, SIZE // 2 + 1) / 600)
    edges = torch.linspace(1, 19.7, CRITICAL_BANDS + 1)
    inside = ((bark[:, None] >= edges[:-1]) & (bark[:, None] < edges[1:])).float()
    return (inside / inside.sum(0).clamp(min=1)).to(device)


def loudness(out: Tensor, wanted: Tensor) -> Tensor:
    """Audible changes of loudness, after ITU-T P.862: added sound and bad moments count most."""
    out, wanted = (power(x) @ critical_bands(x.device) for x in (out, wanted))
    louds = [(x + 2e-3) ** 0.23 for x in (out, wanted)]
    audible = ((louds[0] - louds[1]).abs() - 0.2 * torch.minimum(*louds)).relu()
    added = (((out + 0.02) / (wanted + 0.02)) ** 1.2).clamp(max=12)
    added = (added * (added - 2).clamp(0, 1)).detach()
    frames = (audible.square().mean(-1) + 1e-8).sqrt() + 0.3 * (audible * added).mean(-1)
    syllables = (frames.unfold(-1, 20, 10).pow(4).mean(-1) + 1e-12) ** (1 / 4)
    return decibels(syllables.square().mean(-1) + 2e-3)


def distances(out: Tensor, wanted: Tensor) -> Tensor:
    """Three for each scene: of the waveform, the spectrum and the loudness."""
    long, short = ([spectrogram(x, size) for x in (out, wanted)] for size in (SIZE, SIZE // 3))
    spectral = 0.6 * compressed(*long) + 0.4 * compressed(*short)
    return torch.stack([waveform(out, wanted), spectral, loudness(*long)], -1)


def labels(wanted: Tensor, noise: Tensor, material: Tensor) -> Tensor:
    """By frame of the core and scene: the material if it was audible in the last 150 ms."""
    wanted, noise = (x.unflatten(-1, (-1, 2 * HOP)).square().mean(-1) for x in (wanted, noise))
    audible = (wanted > 0.3 * noise) & (wanted > 0.01)
    lately = functional.max_pool1d(functional.pad(audible.float(), (14, 0)), 15, 1)
    return torch.where(lately > 0, material[:, None], NOTHING).T
