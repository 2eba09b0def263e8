"""The built VST3 bundle in two real hosts, against `sordino render`."""

import os
import subprocess
import sys
from pathlib import Path

import dawdreamer
import numpy as np
import pedalboard
import pytest
import soundfile

ROOT = Path(__file__).resolve().parents[2]
TARGET = ROOT / os.environ.get("CARGO_TARGET_DIR", "target")
BUNDLE = str(TARGET / "bundled/Sordino.vst3")
RATE = 48000
LATENCY = 479
ALGORITHMS = ("lms", "wslms", "pws")
PRESETS = ("default", "voice", "music", "reference", "hum", "line-enhancer")
# Rounding differs with the block size, and nothing else may.
SAME_DB = 80


def demo(name, channels=1):
    mono = soundfile.read(ROOT / f"assets/{name}.wav", dtype="float32")[0][: 4 * RATE]
    return np.stack([mono, 0.5 * np.roll(mono, 999)][:channels])


def sdr_db(wanted, output):
    assert wanted.shape == output.shape
    return 10 * np.log10(np.sum(wanted**2) / (np.sum((wanted - output) ** 2) + 1e-30))


def padded(audio):
    return np.pad(audio, ((0, 0), (0, LATENCY)))


@pytest.fixture
def render(tmp_path):
    def run(audio, *arguments, reference=None):
        soundfile.write(tmp_path / "in.wav", audio.T, RATE, "FLOAT")
        if reference is not None:
            soundfile.write(tmp_path / "reference.wav", reference.T, RATE, "FLOAT")
            arguments += ("--reference", "reference.wav")
        command = [TARGET / "release/sordino", "render", "in.wav", "out.wav", "--force", *arguments]
        subprocess.run(command, cwd=tmp_path, check=True)
        return soundfile.read(tmp_path / "out.wav", dtype="float32", always_2d=True)[0].T

    return run


@pytest.mark.parametrize("channels", [1, 2])
@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_pedalboard_cleans_as_render_does_after_saving_and_loading(render, algorithm, channels):
    first, second = pedalboard.load_plugin(BUNDLE), pedalboard.load_plugin(BUNDLE)
    first.material, first.noise_algorithm = "voice", algorithm
    first(np.zeros((channels, 1024), np.float32), RATE)
    second.raw_state = first.raw_state

    noisy, speech = demo("noisy", channels), demo("speech", channels)
    output = second(noisy, RATE, buffer_size=333)
    expected = render(noisy, "--set", "material=voice", "--set", f"noise.algorithm={algorithm}")
    assert second.reported_latency_samples == LATENCY
    assert sdr_db(expected, output) > SAME_DB
    assert sdr_db(speech, output) > sdr_db(speech, noisy) + 3


@pytest.mark.parametrize("channels", [1, 2])
def test_pedalboard_may_send_blocks_of_any_size(render, channels):
    noisy, plugin = demo("noisy", channels), pedalboard.load_plugin(BUNDLE)
    # The longest comes first, as pedalboard activates the plugin again for any longer one.
    ends = np.cumsum([4096, *np.random.default_rng(0).integers(3, 4096, 200)])
    blocks = np.split(padded(noisy), ends[ends < noisy.shape[1]], axis=1)
    output = np.hstack([plugin(block, RATE, buffer_size=8192, reset=False) for block in blocks])
    assert sdr_db(render(noisy), output[:, -noisy.shape[1] :]) > SAME_DB


@pytest.mark.parametrize("preset", PRESETS)
def test_each_preset_file_sounds_like_its_preset(render, preset):
    noisy, plugin = demo("noisy"), pedalboard.load_plugin(BUNDLE)
    plugin.load_preset(str(TARGET / f"bundled/presets/{preset}.vstpreset"))
    assert sdr_db(render(noisy, "--preset", preset), plugin(noisy, RATE)) > SAME_DB


@pytest.mark.parametrize(
    ("channels", "sidechain_channels", "block"),
    [(2, 2, 512), (2, 1, 61), (1, 1, 1000), (2, 0, 97)],
)
def test_dawdreamer_gives_what_render_gives(render, tmp_path, channels, sidechain_channels, block):
    audio = demo("noisy", channels)
    sidechain = np.random.default_rng(1).normal(0, 0.05, (sidechain_channels, audio.shape[1]))
    sidechain = sidechain.astype(np.float32) if sidechain_channels else None
    if sidechain_channels:
        audio += 0.7 * np.roll(sidechain[np.arange(channels) % sidechain_channels], 30, axis=1)

    engine = dawdreamer.RenderEngine(RATE, block)
    first, plugin = (engine.make_plugin_processor(name, BUNDLE) for name in ("first", "sordino"))
    names = [parameter["name"] for parameter in first.get_parameters_description()]
    first.set_parameter(names.index("Noise Algorithm"), 1.0)
    engine.load_graph([(first, [])])
    engine.render(0.1)
    first.save_state(str(tmp_path / "state"))
    plugin.load_state(str(tmp_path / "state"))

    sources = {"audio": audio} | ({"sidechain": sidechain} if sidechain_channels else {})
    # dawdreamer cannot change the buses of a plugin that has two, so mono goes to both sides.
    sources = {name: np.resize(x, (2, x.shape[1])) for name, x in sources.items()}
    players = [(engine.make_playback_processor(n, padded(x)), []) for n, x in sources.items()]
    engine.load_graph([*players, (plugin, list(sources))])
    engine.render(4.1)

    output = engine.get_audio()[:, LATENCY : LATENCY + audio.shape[1]]
    expected = render(
        sources["audio"], "--set", "noise.algorithm=pws", reference=sources.get("sidechain")
    )
    assert plugin.get_latency_samples() == LATENCY
    assert sdr_db(expected, output) > SAME_DB
    speech, late = demo("speech", channels), np.s_[:, 2 * RATE :]
    assert sdr_db(speech[late], output[:channels][late]) > sdr_db(speech[late], audio[late]) + 3


@pytest.mark.skipif(sys.platform != "linux", reason="it works the pointer through X11")
def test_a_real_drag_in_dawdreamer_changes_the_rendered_audio(render):
    noisy, engine = demo("noisy", 2), dawdreamer.RenderEngine(RATE, 512)
    plugin = engine.make_plugin_processor("sordino", BUNDLE)
    player = engine.make_playback_processor("audio", padded(noisy))
    engine.load_graph([(player, []), (plugin, ["audio"])])

    hand = subprocess.Popen(["bash", "-e", Path(__file__).with_name("drag.sh")])
    plugin.open_editor()
    assert hand.wait() == 0

    engine.render(4.1)
    output = engine.get_audio()[:, LATENCY : LATENCY + noisy.shape[1]]
    assert plugin.get_parameter_text(0) == "9.0 dB"
    assert sdr_db(render(noisy, "--set", "noise.reduction=9"), output) > SAME_DB
    assert sdr_db(render(noisy), output) < 40
