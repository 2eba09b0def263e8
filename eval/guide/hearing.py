"""How much a listener minds a difference: the perceptual model of ITU-T P.862, with gradients.

Powers are by scene, frame of 16 ms and band, with 1 at about the threshold of hearing.
"""

from functools import cache
from typing import NamedTuple

import torch
from torch import Tensor

from .corpus import RATE
from .stage import SIZE

# What the bins of speech from 350 to 3250 Hz add up to at a comfortable level.
SPEECH_BINS, LISTENING_LEVEL = slice(11, 104), 2.5e9


class Ear(NamedTuple):
    """Bands from 0 to 8 kHz that are about equally wide to a listener."""

    from_bins: Tensor
    barks: Tensor
    threshold: Tensor
    exponent: Tensor


@cache
def ear_on(device: torch.device) -> Ear:
    hz = torch.linspace(0, RATE / 2, SIZE // 2 + 1)
    bark = 13 * torch.atan(0.00076 * hz) + 3.5 * torch.atan((hz / 7_500) ** 2)
    barks = torch.linspace(0.315, 0.565, 48)
    centres = 0.16 + barks.cumsum(0) - barks / 2
    inside = (bark[:, None] - centres).abs() <= barks / 2
    # The low bands are about one bin wide, so each bin counts by how much of its band it covers.
    covered = torch.gradient(bark)[0] @ inside.float()
    high_pass = hz**4 / (hz**4 + 100.0**4)
    from_bins = inside * high_pass[:, None] * barks[0] / covered
    threshold = 10 ** (7 * torch.exp(-centres / 1.9) - 0.6)
    exponent = 0.23 * (6 / (centres + 2)).clamp(1, 2) ** 0.15
    return Ear(*(x.to(device) for x in (from_bins, barks, threshold, exponent)))


def norm(x: Tensor, order: int) -> Tensor:
    """A mean along the last axis in which large values count for more."""
    return (x.pow(order).mean(-1) + 1e-12) ** (1 / order)


def disturbance(out: Tensor, wanted: Tensor) -> Tensor:
    """From power spectrograms, for each scene: 0 if they sound alike, about 3 if far apart."""
    ear = ear_on(out.device)
    level = wanted[..., SPEECH_BINS].sum(-1).mean(-1).clamp(min=10)[:, None, None]
    out, wanted = (x @ ear.from_bins * (LISTENING_LEVEL / level) for x in (out, wanted))

    # Listeners get used to a colouring, and forgive a change of volume.
    speaks = wanted.sum(-1, keepdim=True) > 1e7
    usual_out, usual_wanted = ((x * speaks).mean(1, keepdim=True) + 1e3 for x in (out, wanted))
    wanted = wanted * (usual_out / usual_wanted).clamp(0.01, 100)
    total_out, total_wanted = (x.sum(-1, keepdim=True) + 5e3 for x in (out, wanted))
    volume = total_wanted / total_out
    before = torch.cat([volume[:, :1], volume[:, :-1]], 1)
    out = out * (0.8 * volume + 0.2 * before).clamp(3e-4, 5)

    sones = [
        0.187 * ((ear.threshold + x) ** ear.exponent - (2 * ear.threshold) ** ear.exponent).relu()
        for x in (out, wanted)
    ]
    audible = ((sones[0] - sones[1]).abs() - 0.25 * torch.minimum(*sones)).relu() * ear.barks
    # Sound that is added stands out more than sound that is missing.
    added = (((out + 50) / (wanted + 50)) ** 1.2).clamp(max=12)
    added = added * (added - 2.5).clamp(0, 1)
    changed = (audible.square().sum(-1) * ear.barks.sum() + 1e-8).sqrt()
    frames = torch.stack([changed, (audible * added).sum(-1)], -2)
    frames = frames / ((total_wanted.mT + 1e5) / 1e7) ** 0.04
    syllables = norm(frames.clamp(max=45).unfold(-1, 20, 10), 6)
    return norm(syllables, 2) @ out.new_tensor([0.1, 0.0309])
