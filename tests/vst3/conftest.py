"""A private X server and a window manager: dawdreamer opens the editor even to load a state."""

import atexit
import os
import subprocess
import sys


def start(*command):
    """Runs a program until the tests end, and returns the first line that it prints."""
    process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
    atexit.register(process.terminate)
    return process.stdout.readline().strip()


def pytest_configure():
    if sys.platform == "linux":
        number = start("Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1280x800x24")
        os.environ.update(DISPLAY=f":{number}", LIBGL_ALWAYS_SOFTWARE="1")
        start("openbox", "--startup", "echo ready")
