"""A private X server and a window manager: dawdreamer opens the editor even to load a state."""

import os
import subprocess
import sys

# Stops the program only when Python is gone. The hosts talk to X until their very last moment.
KEEPER = ["sh", "-c", '"$@" & read -r _; kill $!', "keeper"]


def start(*command):
    """Runs a program until the tests have ended, and returns the first line that it prints."""
    lifeline, _never_closed = os.pipe()
    process = subprocess.Popen(
        [*KEEPER, *command], stdin=lifeline, stdout=subprocess.PIPE, text=True
    )
    return process.stdout.readline().strip()


def pytest_configure():
    if sys.platform == "linux":
        number = start("Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1280x800x24")
        os.environ.update(DISPLAY=f":{number}", LIBGL_ALWAYS_SOFTWARE="1")
        start("openbox", "--startup", "echo ready")
