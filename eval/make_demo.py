"""Synthesises the demo clip: assets/speech.wav, and assets/noisy.wav with noise added.

The voice is Piper's en_US-ljspeech-medium, trained on the public-domain LJ Speech data set.

    pip install piper-tts huggingface_hub numpy scipy soundfile
    python eval/make_demo.py
"""

from pathlib import Path

import numpy as np
import numpy.typing as npt
import soundfile
from huggingface_hub import hf_hub_download
from piper import PiperVoice, SynthesisConfig
from scipy import signal

Signal = npt.NDArray[np.float64]

ASSETS = Path(__file__).resolve().parent.parent / "assets"
MODEL = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
SENTENCES = (
    "This is Sordino.",
    "A fan is spinning, and the microphone hisses.",
    "Soon, just the voice is left.",
)
RATE = 48000
PAUSE_S = 0.6
SPEECH_DBFS = -24.0
SNR_DB = 10.0


def at_level(x: Signal, dbfs: float) -> Signal:
    gain: float = 10 ** (dbfs / 20) / np.sqrt(np.mean(x**2))
    return x * gain


def speech() -> Signal:
    hf_hub_download("rhasspy/piper-voices", f"{MODEL}.json")
    voice = PiperVoice.load(hf_hub_download("rhasspy/piper-voices", MODEL))
    # Without the model's own randomness, every run gives the same clip.
    config = SynthesisConfig(noise_scale=0.0, noise_w_scale=0.0, normalize_audio=False)
    pause = np.zeros(round(PAUSE_S * RATE))
    parts = [pause]
    for sentence in SENTENCES:
        for chunk in voice.synthesize(sentence, config):
            parts += [signal.resample_poly(chunk.audio_float_array, RATE, chunk.sample_rate), pause]
    return at_level(np.concatenate(parts), SPEECH_DBFS)


def fan_and_hiss(length: int) -> Signal:
    random = np.random.default_rng(0)
    air = signal.lfilter(
        *signal.butter(1, (60, 600), "bandpass", fs=RATE), random.normal(size=length)
    )
    seconds = np.arange(length) / RATE
    blades = np.sum([np.sin(2 * np.pi * 147 * k * seconds) / k for k in range(1, 5)], axis=0)
    return at_level(air, 0) + at_level(blades, -14) + at_level(random.normal(size=length), -6)


def main() -> None:
    clean = speech()
    noisy = clean + at_level(fan_and_hiss(len(clean)), SPEECH_DBFS - SNR_DB)
    soundfile.write(ASSETS / "speech.wav", clean, RATE, "PCM_16")
    soundfile.write(ASSETS / "noisy.wav", noisy, RATE, "PCM_16")


if __name__ == "__main__":
    main()
