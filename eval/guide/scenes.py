"""Random scenes: what is wanted, and what a microphone adds to it."""

from dataclasses import dataclass

import numpy as np
from scipy import fft, signal

from .corpus import RATE, Corpus, Signal, unit

SECONDS = 6
LENGTH = SECONDS * RATE
HZ = np.arange(LENGTH // 2 + 1, dtype=np.float32) / SECONDS
TIME = np.arange(LENGTH, dtype=np.float32) / RATE
NOTHING, SPEECH, MUSIC = range(3)


@dataclass(frozen=True)
class Scene:
    wanted: Signal
    noise: Signal
    material: int


class Studio:
    """Mixes scenes. A corpus and a seed fix every sample."""

    def __init__(self, corpus: Corpus, seed: list[int]) -> None:
        self.corpus, self.rng = corpus, np.random.default_rng(seed)

    def scene(self) -> Scene:
        material = int(self.rng.choice(3, p=[0.02, 0.84, 0.14]))
        wanted = self.music() if material == MUSIC else self.speech()
        if material == MUSIC and self.chance(0.12):
            wanted = unit(wanted + self.speech() * self.gain(-10, 3))
        if self.chance(0.25):
            wanted = unit(wanted * (self.rng.uniform(0, 4 if self.chance(0.3) else 1.5) < TIME))
        least_db, most_db = (8, 35) if material == MUSIC else (-3, 22)
        if self.chance(0.15):
            least_db, most_db = 22, 70
        noise = self.noise(material) * self.gain(-most_db, -least_db)
        if self.chance(0.12):
            top_hz = self.rng.choice([4_000, 5_500, 8_000, 8_000, 11_000, 16_000])
            wanted, noise = (fft.irfft(fft.rfft(x) * (top_hz > HZ)) for x in (wanted, noise))
        wanted = wanted * (material != NOTHING)
        scale = np.float32(1 / np.sqrt(np.mean((wanted + noise) ** 2) + 1e-20))
        return Scene(wanted * scale, noise * scale, material)

    def speech(self) -> Signal:
        speed = self.rng.uniform(1.2, 1.6) if self.chance(0.06) else self.rng.uniform(0.85, 1.17)
        x = self.talk(self.at_speed(speed))
        if self.chance(0.02):
            # A whisper, near enough: this smears the harmonics and keeps the formants.
            x = np.diff(x * np.interp(np.arange(len(x)) / 80, *self.knots(len(x) // 80)), prepend=0)
        elif self.chance(0.02):
            # The pulses of laughter.
            x = x * np.sin(np.arange(len(x)) * np.pi * self.rng.uniform(4, 7) / RATE) ** 4
        elif self.chance(0.03):
            # A shout into an overdriven microphone.
            x = np.tanh(x * self.gain(-12, 0))
        spectrum = fft.rfft(x.astype(np.float32))
        if self.chance(0.6):
            self.add_top_octave(spectrum, len(x) / RATE)
        x = self.colour(spectrum, spread_db=3, room=0.2)
        if self.chance(0.2):
            # Real rooms and microphones leave some rumble in a clean recording.
            x = x + self.rumble() * self.gain(-40, -22)
        return x

    def talk(self, length: int) -> Signal:
        """One speaker, or several in turn."""
        speakers = [self.corpus["speech"].draw(self.rng) for _ in range(self.rng.choice([1, 1, 3]))]
        clips = [clip for clips in speakers for clip in self.some(clips, 3)]
        return self.sequence(clips, length, gap_s=self.rng.choice([0.01, 0.3, 1.0]), spread_db=2)

    def music(self) -> Signal:
        shelf, length = self.corpus["music"], self.at_speed(self.rng.uniform(0.75, 1.3))
        x = np.zeros(length, np.float32)
        for _ in range(self.rng.choice([1, 1, 1, 2, 3])):
            clips = self.some(shelf.draw(self.rng), 12)
            longest = round(self.rng.choice([0.3, 0.8, 2.0]) * RATE)
            if len(clips[0]) < 8 * RATE:
                clips = [self.faded(clip[:longest]) for clip in clips]
            x += unit(self.sequence(clips, length, gap_s=0.01, spread_db=3)) * self.gain(-8, 0)
        return self.colour(fft.rfft(x), spread_db=3, room=0.4)

    def noise(self, material: int) -> Signal:
        sources = [self.recorded, self.synthetic, self.babble, self.clatter]
        odds = [0.5, 0.5, 0, 0] if material == MUSIC else [0.45, 0.13, 0.17, 0.25]
        x = sources[self.rng.choice(4, p=odds)]()
        for _ in range(self.rng.choice([0, 0, 1, 1, 2])):
            x = x + sources[self.rng.choice(4, p=odds)]() * self.gain(-20, 0)
        if self.chance(0.08):
            x = x * np.where(self.rng.uniform(0, SECONDS) < TIME, self.gain(-20, 20), np.float32(1))
        return unit(x)

    def recorded(self) -> Signal:
        length = self.at_speed(np.exp(self.rng.normal(0, 0.22)))
        clips = self.some(self.corpus["noise"].draw(self.rng), self.rng.choice([1, 8]))
        x = self.sequence(clips, length, gap_s=self.rng.choice([0, 0, 0.3, 1.5]), spread_db=3)
        return self.colour(fft.rfft(x[::-1] if self.chance(0.1) else x), spread_db=6, room=0.4)

    def clatter(self) -> Signal:
        """Strikes, from keys in quick succession to a door now and then."""
        length = round(RATE * self.gain(-30, 2))
        kind = [self.recorded_strikes, self.thuds, self.rings][
            self.rng.choice(3, p=[0.5, 0.25, 0.25])
        ]
        fade = np.exp(-np.linspace(0, self.rng.uniform(3, 12), length, dtype=np.float32))
        strikes = [unit(strike * fade[: len(strike)]) for strike in kind(length)]
        gap_s = float(length / RATE * self.gain(-8, 12))
        x = self.sequence(strikes, LENGTH, gap_s=gap_s, spread_db=6)
        return self.colour(fft.rfft(x), spread_db=8, room=0.6)

    def recorded_strikes(self, length: int) -> list[Signal]:
        """From the loudest moments of recordings on."""
        clips = self.some(self.corpus["noise"].draw(self.rng), 4)
        return [x[max(0, int(np.abs(x[: 4 * RATE]).argmax()) - 96) :][:length] for x in clips]

    def thuds(self, length: int) -> list[Signal]:
        """Dull bursts of noise. Some swell first, as a door does before its latch."""
        pole = np.exp(-2 * np.pi * 60 * self.gain(0, 40) / RATE)
        swell = np.minimum(TIME[:length] / (1e-3 * self.gain(0, 40)), 1)
        return [signal.lfilter([1], [1, -pole], self.white(length).real) * swell for _ in range(4)]

    def rings(self, length: int) -> list[Signal]:
        """Crockery, glass and metal: a click, and a few partials that are not in harmony."""
        time = TIME[:length]

        def ring() -> Signal:
            hz = 700 * 20 ** self.rng.random((self.rng.integers(2, 10), 1), np.float32)
            partials = np.sin(2 * np.pi * hz * time) * np.exp(-time * hz * self.gain(-60, -36))
            click = self.white(length).real * np.exp(-time * 80 * self.gain(0, 20))
            return self.rng.lognormal(0, 0.7, len(hz)) @ partials + click * self.gain(-6, 12)

        return [ring() for _ in range(4)]

    def babble(self) -> Signal:
        length = self.at_speed(self.rng.uniform(0.85, 1.2))
        x = sum(unit(self.talk(length)) * self.gain(-6, 0) for _ in range(self.rng.integers(4, 12)))
        return self.colour(fft.rfft(x), spread_db=4, room=0.85)

    def synthetic(self) -> Signal:
        """Coloured noise, at times with a motor's harmonics or a beat."""
        slope = self.rng.uniform(-0.2, 1.3)
        spectrum = self.white(len(HZ)) * (1 + HZ / self.rng.uniform(30, 800)) ** -slope
        if self.chance(0.35):
            lines = np.arange(1, self.rng.integers(2, 40)) * int(40 * SECONDS * self.gain(0, 25))
            lines = lines[lines < len(HZ)]
            spectrum[lines] *= self.gain(20, 45) * self.rng.lognormal(0, 1, len(lines))
        x = self.colour(spectrum.astype(np.complex64), spread_db=self.rng.uniform(0, 8), room=0)
        if self.chance(0.25):
            beat = np.sin(TIME * np.float32(self.gain(0, 40)))
            x = unit(x * (1 + np.float32(self.rng.uniform(0, 0.8)) * beat))
        return x

    def rumble(self) -> Signal:
        bins = 150 * SECONDS
        return unit(fft.irfft(self.white(bins) / (1 + (HZ[:bins] / 30) ** 2), LENGTH))

    def sequence(self, clips: list[Signal], length: int, gap_s: float, spread_db: float) -> Signal:
        """Clips one after another, from somewhere in the first."""
        x, at = np.zeros(length, np.float32), 0
        while at < length:
            clip = clips[self.rng.integers(len(clips))]
            skip = self.rng.integers(max(len(clip) - length, len(clip) // 2) + 1) if at == 0 else 0
            clip = clip[skip : skip + length - at]
            x[at : at + len(clip)] = clip * self.gain(-spread_db, spread_db)
            at += len(clip) + round(self.rng.exponential(gap_s) * RATE)
        return x

    def colour(self, spectrum: np.ndarray, spread_db: float, room: float) -> Signal:
        """Stretched to the scene's length, through a random equaliser and maybe a room."""
        spectrum = np.pad(spectrum[: len(HZ)], (0, max(0, len(HZ) - len(spectrum))))
        corners = np.geomspace(40, RATE / 2, self.rng.integers(3, 14))
        gains = 10 ** (self.rng.normal(0, spread_db, len(corners)) / 20)
        spectrum *= np.interp(HZ, corners, gains).astype(np.float32)
        if self.chance(room):
            response = self.some(self.corpus["rooms"].draw(self.rng), 1)[0][:RATE]
            response = response[max(0, int(np.abs(response).argmax()) - 48) :]
            damping = np.exp(-TIME[: len(response)] * self.gain(0, 36))
            spectrum *= fft.rfft(response * damping, LENGTH)
        return unit(fft.irfft(spectrum, LENGTH))

    def add_top_octave(self, spectrum: np.ndarray, seconds: float) -> None:
        """Continues speech that ends at 8 kHz with fading copies of its fricatives."""
        start, width = round(4_000 * seconds), round(3_600 * seconds)
        source, above = spectrum[start : start + width], spectrum[start + width :]
        if np.abs(above[width // 3 : width]).mean() < 0.03 * np.abs(source).mean():
            fade = self.gain(-12, -3)
            for copy in range(4):
                above[copy * width : (copy + 1) * width] += source * fade ** (copy + 1)

    def at_speed(self, speed: float) -> int:
        """How many samples make a scene when played at about this speed."""
        return int(fft.next_fast_len(round(LENGTH * speed), real=True))

    def faded(self, x: Signal) -> Signal:
        return np.asarray(x * np.minimum(TIME[: len(x)][::-1] / 0.03, 1), np.float32)

    def white(self, bins: int) -> np.ndarray:
        return self.rng.standard_normal(2 * bins, np.float32).view(np.complex64)

    def knots(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        return np.arange(count), self.rng.standard_normal(count)

    def some(self, clips: list[Signal], count: int) -> list[Signal]:
        return [clips[index] for index in self.rng.integers(len(clips), size=count)]

    def gain(self, least_db: float, most_db: float) -> np.float32:
        return np.float32(10 ** (self.rng.uniform(least_db, most_db) / 20))

    def chance(self, probability: float) -> bool:
        return bool(self.rng.random() < probability)
