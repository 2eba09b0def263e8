"""Trains the guide, and saves the weights that do best on the validation scenes.

Run it again with the same arguments to go on from its last checkpoint.
"""

import argparse
import os
import random
import subprocess
import threading
import time
from collections import deque
from collections.abc import Iterator
from itertools import islice, takewhile
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from . import corpus, loss, stage
from .network import Network, State
from .scenes import MUSIC, SECONDS, Studio

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
# The worth of a dB of waveform, spectral and heard distance, and of a nat of misjudged material.
WORTH, MATERIAL_WORTH = (0.8, 1.0, 1.5), 1.2
# Music has a gain of its own. The network only has to spare it until the detector is sure.
MUSIC_WORTH = 0.1
# Noise need not go further down than this. Asking for silence costs quiet speech.
NOISE_LEFT = 0.015
LEARNING_RATE = 2e-3
# Mixing is slower than learning, so each scene is used a few times, far apart. One takes 4 MB.
REPLAYED_SCENES = 6144 if DEVICE.type == "cuda" else 1024
# A step's scenes come from this many batches, each with an excerpt of its own.
PARTS = 8
VALIDATION_BATCHES, VALIDATION_BATCH = 14, 16
CHECKPOINTS = 20

Example = tuple[Tensor, Tensor, Tensor, Tensor]


class Examples(IterableDataset):
    """Endless features, wanted signals, noises and materials."""

    def __init__(self, recordings: corpus.Corpus, program: Path, seed: list[int]) -> None:
        self.recordings, self.program, self.seed = recordings, program, seed

    def __iter__(self) -> Iterator[Example]:
        studio = Studio(self.recordings, [*self.seed, get_worker_info().id])
        features = stage.Features(self.program)
        while True:
            scene = studio.scene()
            wanted, noise = (torch.from_numpy(x).half() for x in (scene.wanted, scene.noise))
            heard = (wanted.float() + noise.float()).numpy()
            yield features.of(0.03 * heard), wanted, noise, torch.tensor(scene.material)

    def batches(self, size: int) -> Iterator[list[Tensor]]:
        workers = max(1, len(os.sched_getaffinity(0)) - 2)
        loader = DataLoader(self, size, num_workers=workers, pin_memory=DEVICE.type == "cuda")
        return ([x.to(DEVICE, non_blocking=True) for x in batch] for batch in loader)


def replayed(fresh: Iterator[list[Tensor]], size: int) -> deque[list[Tensor]]:
    """The latest batches, which go on being replaced as fast as they can be mixed."""
    latest = deque(islice(fresh, 4 * PARTS), REPLAYED_SCENES // size)
    while_training = takewhile(lambda _: threading.main_thread().is_alive(), fresh)
    threading.Thread(target=latest.extend, args=[while_training]).start()
    return latest


def excerpt(batch: list[Tensor], seconds: int, rng: random.Random) -> list[Tensor]:
    """The same stretch of each scene, often its opening. Short ones make more steps of an hour."""
    features, wanted, noise, material = batch
    count = seconds * corpus.RATE // stage.HOP
    start = 0 if rng.random() < 0.3 else rng.randint(0, features.shape[1] - count)
    samples = slice(start * stage.HOP, (start + count) * stage.HOP)
    return [features[:, start : start + count], wanted[:, samples], noise[:, samples], material]


def evened(gradient: Tensor) -> Tensor:
    """No scene pulls harder than the usual one. A few would otherwise drown out the rest."""
    gradient = gradient.nan_to_num(0, 0, 0)
    sizes = gradient.square().sum((0, 2, 3), keepdim=True).sqrt() + 1e-12
    return gradient * (sizes.quantile(0.6) / sizes).clamp(max=1)


def judge(network: Network, batch: list[Tensor], state: State) -> tuple[Tensor, Tensor, State]:
    """The loss, its parts on speech, and the state that the scenes leave."""
    features, wanted, noise = (x.float() for x in batch[:3])
    bands, logits, state = network(features.permute(1, 0, 3, 2), state)
    if bands.requires_grad:
        bands.register_hook(evened)
    out = stage.clean(wanted + noise, bands)
    distances = loss.distances(out, (wanted + NOISE_LEFT * noise)[:, : out.shape[1]])
    labels = loss.labels(wanted, noise, batch[3])
    misjudged = functional.cross_entropy(logits.flatten(0, 1), labels.flatten())
    is_music = batch[3] == MUSIC
    each = sum(worth * distances[:, i] for i, worth in enumerate(WORTH))
    total = (each * torch.where(is_music, MUSIC_WORTH, 1)).mean() + MATERIAL_WORTH * misjudged
    on_speech = (distances * ~is_music[:, None]).sum(0) / (~is_music).sum()
    return total, torch.cat([total[None], on_speech, misjudged[None]]).detach(), state


def optimisers(network: Network) -> list[torch.optim.Optimizer]:
    """Muon for the hidden matrices, and AdamW for the rest."""
    matrices: list[Tensor] = []
    rest: list[Tensor] = []
    for name, values in network.named_parameters():
        is_hidden = "weight" in name and not name.startswith(("out", "material"))
        (matrices if is_hidden else rest).append(values)
    return [
        torch.optim.Muon(matrices, weight_decay=0.03, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(rest, betas=(0.9, 0.98), weight_decay=0),
    ]


def train(args: argparse.Namespace) -> None:
    torch.manual_seed(args.seed)
    torch.set_float32_matmul_precision("high")
    network = Network().to(DEVICE)
    if args.refine:
        network.from_engine()
    average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(0.995))
    steppers = optimisers(network)
    kept = [network, average, *steppers]
    checkpoint, step, spent_s, best = args.out / "checkpoint.pt", 0, 0.0, float("inf")
    if checkpoint.exists():
        states, step, spent_s, best = torch.load(checkpoint, DEVICE)
        for part, saved in zip(kept, states, strict=True):
            part.load_state_dict(saved)

    training, held_out = corpus.read(args.corpus)
    unseen = Examples(held_out, args.features, [0]).batches(VALIDATION_BATCH)
    validation = list(islice(unseen, VALIDATION_BATCHES))
    del unseen
    size = args.batch // PARTS
    replay = replayed(Examples(training, args.features, [args.seed, step]).batches(size), size)
    rng, state = random.Random(args.seed + step), network.at_rest(args.batch)
    # Half of the scenes start where another ended, so that the state stays sound for hours.
    goes_on = (torch.arange(args.batch, device=DEVICE) % 2).float()

    while spent_s < 60 * args.minutes:
        started = time.monotonic() - spent_s
        until = min(spent_s + 60 * args.minutes / CHECKPOINTS, 60 * args.minutes)
        while (spent_s := time.monotonic() - started) < until:
            parts = [excerpt(part, args.seconds, rng) for part in rng.choices(replay, k=PARTS)]
            batch = [torch.cat(column) for column in zip(*parts, strict=True)]
            first, whole, second = ((x.detach().movedim(0, -1) * goes_on) for x in state)
            state = tuple(x.movedim(-1, 0) for x in (first, whole, second))
            total, _, state = judge(network, batch, state)
            network.zero_grad()
            total.backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 5.0)
            step += 1
            pace = min(step / 100, 1, (1 - spent_s / (60 * args.minutes)) / 0.7 + 0.01)
            for stepper in steppers:
                stepper.param_groups[0]["lr"] = LEARNING_RATE * pace
                stepper.step()
            average.update_parameters(network)

        with torch.no_grad():
            rest = network.at_rest(VALIDATION_BATCH)
            scores = torch.stack([judge(average.module, b, rest)[1] for b in validation]).mean(0)
        print(f"{spent_s:.0f} s, step {step}:", *(f"{x:.3f}" for x in scores), flush=True)
        if scores[0] < best:
            best = float(scores[0])
            torch.save(average.module.state_dict(), args.out / "best.pt")
        torch.save(([part.state_dict() for part in kept], step, spent_s, best), args.out / "draft")
        (args.out / "draft").replace(checkpoint)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, nargs="+", help="folders of recordings")
    parser.add_argument("--out", type=Path, default=Path("target/guide"))
    parser.add_argument("--minutes", type=float, default=240, help="how long to train in all")
    parser.add_argument("--batch", type=int, default=32, help="scenes a step, a multiple of 8")
    parser.add_argument("--seconds", type=int, default=SECONDS, help="of each scene, a step")
    parser.add_argument("--refine", action="store_true", help="start from the engine's weights")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--features", type=Path, help="the features example, if already built")
    args = parser.parse_args()
    if not args.features:
        build = "cargo build --release --package sordino-dsp --example features"
        subprocess.run(build.split(), check=True)
        args.features = Path("target/release/examples/features")
    args.out.mkdir(parents=True, exist_ok=True)
    train(args)


if __name__ == "__main__":
    main()
