"""Draw the pictures in docs/images: `python docs/make_images.py [NAME...]`.

The report's needs Chromium on the PATH, and the sweep's the `plot` extra.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from gas.tools.cli import main

IMAGES = Path(__file__).resolve().parent / "images"


def gas(*arguments):
    if main(arguments):
        raise SystemExit(f"gas {' '.join(arguments)} failed")


def report(picture):
    gas("run", "Duel", "--report", "report.html")
    subprocess.run(
        [
            *("chromium", "--headless", "--no-sandbox", "--hide-scrollbars"),
            *("--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"),
            f"--user-data-dir={Path('profile').resolve()}",
            "--window-size=1400,1290",
            f"--screenshot={picture}",
            Path("report.html").resolve().as_uri(),
        ],
        check=True,
        capture_output=True,
    )


def sweep(picture):
    vary = "--vary=abilities.Bolt.cooldown=0.6:1.4:0.2"
    gas("sweep", "Skirmish", vary, "--seeds=12", f"--plot={picture}")


PICTURES = {"report": report, "sweep": sweep}

if __name__ == "__main__":
    for name in sys.argv[1:] or PICTURES:
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            PICTURES[name](IMAGES / f"{name}.png")
            os.chdir(IMAGES)
