"""The recordings, in memory, split into those to train on and those to validate on.

A corpus folder holds speech/, noise/, music/ and rooms/. What comes before the first `_` in a
file's name is its group: a speaker, a kind of noise or an instrument.
"""

import zlib
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import numpy.typing as npt
import soundfile
from scipy import signal

RATE = 48_000
KINDS = ("speech", "noise", "music", "rooms")
HELD_OUT_ONE_IN = 16

Signal = npt.NDArray[np.float32]


def load(path: Path) -> Signal:
    """The first channel, at `RATE` and with an RMS of 1."""
    audio, rate = soundfile.read(path, dtype="float32", always_2d=True)
    return unit(signal.resample_poly(audio[:, 0], RATE, rate))


def unit(x: Signal) -> Signal:
    return np.asarray(x / np.sqrt(np.dot(x, x) / len(x) + 1e-20), np.float32)


def is_wide(x: Signal) -> bool:
    """Whether it has a top octave."""
    power = np.abs(np.fft.rfft(x[: 2 * RATE], 2 * RATE)) ** 2
    return bool(power[26_000:30_000].mean() > 1e-3 * power[10_000:14_000].mean())


class Shelf:
    """Groups of recordings. A large group is drawn more often, but far from in proportion."""

    def __init__(self, groups: dict[str, list[Signal]], wide_bonus: float) -> None:
        self.groups = groups
        odds = np.array(
            [
                sum(map(len, clips)) ** 0.5 * (wide_bonus if is_wide(clips[0]) else 1)
                for clips in groups.values()
            ]
        )
        self.odds = odds / odds.sum()

    def draw(self, rng: np.random.Generator) -> list[Signal]:
        return list(self.groups.values())[rng.choice(len(self.odds), p=self.odds)]


Corpus = dict[str, Shelf]


def read(folders: list[Path]) -> tuple[Corpus, Corpus]:
    """The training and the validation part. They share no file and no speaker."""
    parts: tuple[Corpus, Corpus] = {}, {}
    for kind in KINDS:
        paths = [path for folder in folders for path in sorted((folder / kind).glob("*.*"))]
        groups: list[dict[str, list[Signal]]] = [defaultdict(list), defaultdict(list)]
        with ThreadPoolExecutor() as pool:
            for path, clip in zip(paths, pool.map(load, paths), strict=True):
                group = path.stem.split("_")[0]
                key = group if kind == "speech" else path.stem
                groups[zlib.crc32(key.encode()) % HELD_OUT_ONE_IN == 0][group].append(clip)
        for part, found in zip(parts, groups, strict=True):
            if not found:
                raise SystemExit(f"Too few recordings in {kind}/ to hold some out. Add more.")
            part[kind] = Shelf(found, wide_bonus=4 if kind == "speech" else 1)
    return parts
