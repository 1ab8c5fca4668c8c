"""The `treewright` command."""

import gc
import os


def main() -> None:
    # numpy's BLAS is not used, and would start a thread for each core as it is imported.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(50_000)  # imports and readers make many objects, and few cycles
    from treewright.cli import run

    run()


if __name__ == "__main__":
    main()
