"""What the rules run: `python -P job.py STEP ...`.

It loads the library that it lies in, and leaves the folder around that off the import path. An
installed library lies among the host's packages, which must not leak into a rule's conda env.
"""

import importlib.util
import sys
from pathlib import Path

if __name__ == "__main__":
    spec = importlib.util.spec_from_file_location(
        "ontotail", Path(__file__).with_name("__init__.py")
    )
    assert spec is not None
    sys.modules["ontotail"] = importlib.util.module_from_spec(spec)
    sys.exit(importlib.import_module("ontotail.cli.main").step(sys.argv[1:]))
