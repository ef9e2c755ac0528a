"""Link functions as people write them for TVM's `fcompile`."""

import os
import subprocess
from pathlib import Path


def signed(output, objects, options=()):
    """Links, then signs: a note goes into a section of the library, and its name into a list."""
    subprocess.run(["g++", "-shared", "-fPIC", "-o", output, *objects, *options], check=True)
    signature = Path(f"{output}.signature")
    signature.write_text("signed by the wrapper")
    subprocess.run(["objcopy", f"--add-section=.signature={signature}", output], check=True)
    signature.unlink()
    with open(Path(__file__).with_name("linked"), "a") as listed:
        print(os.path.basename(output), file=listed)


signed.output_format = "dylib"


def refuses(output, objects):
    subprocess.run(["sh", "-c", "echo '1: no identity found'; echo '   ^~~~~~ here' >&2; exit 3"], check=True)


def forgets(output, objects):
    pass
