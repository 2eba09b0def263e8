"""Makes a training folder from Debian's openly licensed speech and music, and a General MIDI bank.

Usage: python -m eval.guide.gather FOLDER. It needs apt, ffmpeg, fluidsynth and fluid-soundfont-gm.
"""

import random
import subprocess
import sys
import tempfile
from pathlib import Path

VOICES = [f"asterisk-core-sounds-{language}-g722" for language in ("en", "fr", "it", "ru")]
MUSIC = ["asterisk-moh-opsound-g722", "hyperrogue-music", "singularity-music"]
BANK = "/usr/share/sounds/sf2/FluidR3_GM.sf2"
PROMPTS_EACH = 110
PERFORMANCES = 130
PERFORMANCE_S = 10
DRUM_CHANNEL = 9
# Pianos, guitars, strings and voices come up more often than the rest.
PROGRAMS = [*range(112), *[0, 1, 11, 24, 25, 40, 42, 48, 52, 53] * 4]


def encode(source: list[str], to: Path, kbps: int) -> None:
    to.parent.mkdir(parents=True, exist_ok=True)
    # libsndfile refuses the uneven timestamps that some sources have.
    even = ["-af", "aresample=48000,asetpts=N/SR/TB"]
    opus = ["-ac", "1", *even, "-b:a", f"{kbps}k", "-compression_level", "1"]
    subprocess.run(["ffmpeg", "-nostdin", "-v", "error", "-y", *source, *opus, to], check=True)


def unpack(packages: list[str], folder: Path) -> Path:
    folder.mkdir()
    subprocess.run(["apt-get", "-qq", "download", *packages], cwd=folder, check=True)
    for package in folder.glob("*.deb"):
        subprocess.run(["dpkg", "-x", package, folder], check=True)
    return folder


def prompts(folder: Path, to: Path) -> None:
    for voice in sorted(folder.glob("usr/share/asterisk/sounds/*")):
        longest = sorted(voice.glob("*.g722"), key=lambda path: -path.stat().st_size)
        spoken = [path for path in longest if "monkeys" not in path.name][:PROMPTS_EACH]
        for group in range(10):
            joined = "concat:" + "|".join(map(str, spoken[group::10]))
            name = f"{voice.name.split('_')[-1]}_{group}.opus"
            encode(["-f", "g722", "-i", joined, "-t", "45"], to / name, 32)


def pieces(folder: Path, to: Path) -> None:
    found = [*folder.glob("**/music/*.ogg"), *folder.glob("**/moh/*.g722")]
    # ffmpeg cannot read the headers of some of that composer's files.
    for index, path in enumerate(sorted(path for path in found if "savino" not in path.name)):
        encode(["-ss", "10", "-t", "45", "-i", str(path)], to / f"mix_{index}.opus", 40)


def improvise(rng: random.Random) -> bytes:
    """A MIDI file of one to four players, in ticks of 20 ms."""
    events: list[tuple[int, bytes]] = []
    beat, key, players = rng.randint(6, 16), rng.randrange(12), rng.choice([1, 1, 2, 3, 4])
    scale = [note for note in range(28, 96) if (note - key) % 12 in (0, 2, 4, 5, 7, 9, 11)]
    for player in range(players):
        drums = rng.random() < 0.2
        channel, place, tick = DRUM_CHANNEL if drums else player, rng.randrange(6, 30), 0
        events.append((0, bytes([0xC0 | channel, 0 if drums else rng.choice(PROGRAMS)])))
        chord, pace = rng.choice([1, 1, 3]), 1 if drums else rng.choice([1, 1, 2, 4])
        while tick < 50 * PERFORMANCE_S:
            length = beat * pace * rng.choice([1, 1, 1, 2])
            place = min(max(place + rng.randint(-3, 3), 0), len(scale) - 5)
            for note in [rng.randint(35, 70)] if drums else scale[place::2][:chord]:
                events.append((tick, bytes([0x90 | channel, note, rng.randint(55, 115)])))
                events.append((tick + length - 1, bytes([0x80 | channel, note, 0])))
            tick += length
    track, now = b"", 0
    for tick, message in sorted(events, key=lambda event: event[0]):
        track, now = track + bytes([(tick - now) >> 7 | 0x80, (tick - now) & 0x7F]) + message, tick
    track += b"\0\xff\x2f\0"
    return b"MThd\0\0\0\6\0\0\0\1\0\x19MTrk" + len(track).to_bytes(4) + track


def performances(folder: Path, to: Path) -> None:
    rng, score, audio = random.Random(0), folder / "score.mid", folder / "audio.wav"
    for index in range(PERFORMANCES):
        score.write_bytes(improvise(rng))
        lazily = ["-o", "synth.dynamic-sample-loading=1"]
        play = ["fluidsynth", "-niq", *lazily, "-g", "0.5", "-F", str(audio), BANK, str(score)]
        subprocess.run(play, check=True)
        encode(["-i", str(audio), "-t", str(PERFORMANCE_S)], to / f"midi_{index}.opus", 40)


def main() -> None:
    to = Path(sys.argv[1])
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        prompts(unpack(VOICES, scratch / "voices"), to / "speech")
        pieces(unpack(MUSIC, scratch / "music"), to / "music")
        performances(scratch, to / "music")


if __name__ == "__main__":
    main()
