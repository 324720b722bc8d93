"""Starts the command. A check of a few hundred episodes spends a third of its time here."""

import gc
import os


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its threads spin as they start, and nothing here needs them
    gc.disable()
    from .cli.main import run

    gc.freeze()  # what the imports made need not be searched, in a forked worker or at exit either
    gc.enable()
    run()


if __name__ == "__main__":
    main()
