"""The network. `dsp/src/noise/guide/network.rs` runs the same one, a frame at a time."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

BANDS, FEATURES = 192, 5
LANES, TOKENS, TOKEN_BANDS = 16, 3, 4
TOKEN, LANE, SUMMARY, WHOLE, ADVICE = 32, 48, 8, 128, 16
MATERIALS = 3
# Little-endian bfloat16s.
WEIGHTS = "dsp/src/noise/guide/weights.bin"

State = tuple[Tensor, Tensor, Tensor]


def with_neighbours(x: Tensor, size: int, step: int) -> Tensor:
    """Overlapping windows along the last axis but one, each flattened."""
    edge = (size - step) // 2
    return functional.pad(x, (0, 0, edge, edge)).unfold(-2, size, step).mT.flatten(-2)


def along_time(gru: nn.GRU, x: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
    """Runs every lane of every scene through the same cell."""
    y, state = gru(x.flatten(1, 2), state.flatten(0, 1)[None].contiguous())
    return y.unflatten(1, (-1, LANES)), state[0].unflatten(0, (-1, LANES))


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embed = nn.Linear(2 * TOKEN_BANDS * FEATURES, TOKEN, bias=False)
        self.token_place = nn.Parameter(torch.zeros(TOKENS, TOKEN, LANES))
        self.gather = nn.Linear((TOKENS + 2) * TOKEN, LANE, bias=False)
        self.lane_place = nn.Parameter(torch.zeros(LANE, LANES))
        self.first = nn.GRU(LANE, LANE)
        self.summarise = nn.Linear(LANE, SUMMARY)
        self.whole = nn.GRU(SUMMARY * LANES, WHOLE)
        self.advise = nn.Linear(WHOLE, ADVICE * LANES)
        self.material = nn.Linear(WHOLE, LANES)
        self.second = nn.GRU(LANE + ADVICE, LANE)
        self.scatter = nn.Linear(LANE, TOKENS * TOKEN)
        self.mix = nn.Linear(TOKEN + TOKEN_BANDS, TOKEN, bias=False)
        self.out = nn.Linear(TOKEN + TOKEN_BANDS, 2 * TOKEN_BANDS)
        with torch.no_grad():
            self.out.weight *= 0.1

    def at_rest(self, scenes: int) -> State:
        zeros = self.lane_place.new_zeros
        return zeros(scenes, LANES, LANE), zeros(scenes, WHOLE), zeros(scenes, LANES, LANE)

    def forward(self, features: Tensor, state: State) -> tuple[Tensor, Tensor, State]:
        """From features by frame, scene and band: two numbers a band, and the materials' logits."""
        features, hints = features[..., :-1], features[..., -1].unflatten(-1, (-1, TOKEN_BANDS))
        tokens = self.embed(with_neighbours(features, 2 * TOKEN_BANDS, TOKEN_BANDS))
        tokens = (tokens + self.token_place.permute(2, 0, 1).flatten(0, 1)).relu()

        # The recurrent core runs on every second frame.
        lanes = self.gather(with_neighbours(tokens[::2], TOKENS + 2, TOKENS))
        lanes = (lanes + self.lane_place.T).relu()
        memory, first = along_time(self.first, lanes, state[0])
        lanes = lanes + memory
        whole, last = self.whole(self.summarise(lanes).mT.flatten(-2), state[1][None].contiguous())
        advice = self.advise(whole).unflatten(-1, (ADVICE, LANES)).mT
        memory, second = along_time(self.second, torch.cat([lanes, advice], -1), state[2])
        context = self.scatter(lanes + memory).unflatten(-1, (TOKENS, TOKEN)).flatten(2, 3)

        hidden = self.mix(torch.cat([tokens, hints], -1))
        hidden = (hidden.unflatten(0, (-1, 2)) + context[:, None]).flatten(0, 1).relu()
        bands = self.out(torch.cat([hidden, hints], -1))
        bands = bands.unflatten(-1, (TOKEN_BANDS, 2)).flatten(2, 3)
        return bands, self.material(whole)[..., :MATERIALS], (first, last[0], second)

    def parts(self) -> list[Tensor]:
        """The weights in the order that Rust reads them, each matrix input by input."""

        def cell(gru: nn.GRU) -> list[Tensor]:
            return [gru.weight_ih_l0.T, gru.bias_ih_l0, gru.weight_hh_l0.T, gru.bias_hh_l0]

        def layer(linear: nn.Linear) -> list[Tensor]:
            return [linear.weight.T, linear.bias]

        parts = [self.embed.weight.T, self.token_place, self.gather.weight.T, self.lane_place]
        parts += cell(self.first) + layer(self.summarise) + cell(self.whole)
        parts += layer(self.advise) + layer(self.material) + cell(self.second)
        return [*parts, *layer(self.scatter), self.mix.weight.T, *layer(self.out)]

    def to_engine(self) -> None:
        flat = torch.cat([part.detach().flatten() for part in self.parts()]).to(torch.bfloat16)
        flat.view(torch.int16).cpu().numpy().astype("<i2").tofile(WEIGHTS)

    def from_engine(self) -> None:
        flat = torch.from_numpy(np.fromfile(WEIGHTS, "<i2")).view(torch.bfloat16)
        parts = self.parts()
        for part, values in zip(parts, flat.split([part.numel() for part in parts]), strict=True):
            part.detach().copy_(values.view(part.shape))
