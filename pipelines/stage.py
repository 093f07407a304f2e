"""What DVC runs: `python pipelines/stage.py STAGE`."""

import sys

from evenfold.stages import run

if __name__ == "__main__":
    run(sys.argv[1])
