"""Draw the pictures in docs/images: `python docs/make_images.py [NAME...]`.

The report's needs Chromium on the PATH, and the others the `plot` and `play` extras.
"""

import os
import subprocess
import sys
import tempfile
from argparse import Namespace
from contextlib import closing
from pathlib import Path

from gas.movement import CharacterMovementComponent
from gas.tools.cli import main
from gas.tools.commands.play import open_window

IMAGES = Path(__file__).resolve().parent / "images"


def gas(*arguments):
    if main(arguments):
        raise SystemExit(f"gas {' '.join(arguments)} failed")


def report(picture):
    gas("run", "Duel", "--report", "report.html")
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    subprocess.run(
        [
            *("chromium", "--headless", "--hide-scrollbars"),
            *["--no-sandbox"] * is_root,  # Chromium will not start as root otherwise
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


def play(picture):
    """A few seconds of the arena, played by posted key events."""
    os.environ["SDL_VIDEODRIVER"] = "dummy"
    import pygame

    options = Namespace(folder=None, scenario=None, seed=0, join=None, copy=False)
    with closing(open_window(options)) as window:
        wolves = window.session.world.entities("Wolf")

        def press(key, frames):
            wolf = CharacterMovementComponent.of(wolves[0]).position
            aim = pygame.event.Event(pygame.MOUSEMOTION, pos=window.field.to_pixel(wolf))
            pygame.event.post(aim)
            pygame.event.post(pygame.event.Event(pygame.KEYDOWN, key=key))
            for _ in range(frames):
                window.frame(1 / 60)

        press(pygame.K_d, 78)
        pygame.event.post(pygame.event.Event(pygame.KEYUP, key=pygame.K_d))
        for key, frames in [(pygame.K_3, 5), (pygame.K_1, 4), (pygame.K_2, 8), (pygame.K_a, 1)]:
            press(key, frames)
        window.chosen = max(wolves, key=lambda wolf: wolf.stacks("Chilled"))
        press(pygame.K_LSHIFT, 16)
        press(pygame.K_1, 4)
        pygame.image.save(window.canvas.surface, picture)


PICTURES = {"play": play, "report": report, "sweep": sweep}

if __name__ == "__main__":
    for name in sys.argv[1:] or PICTURES:
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            PICTURES[name](IMAGES / f"{name}.png")
            os.chdir(IMAGES)
