"""Serves a reference module over the worker protocol: python -s -B worker.py CONFIG."""

import os
import sys

if __name__ == "__main__":
    # This folder may hide no standard module from the worker, and no file of the user's from the reference.
    here = os.path.dirname(os.path.realpath(__file__))
    if sys.path and os.path.realpath(sys.path[0]) == here:
        del sys.path[0]
    sys.path.append(here)
    from taidiff_worker.main import main

    sys.path.pop()
    main(sys.argv[1:])
