"""Linking and signing for iOS. Apple's tools run only on a Mac, so the objects go to one over SSH."""

import io
import shlex
import subprocess
import tarfile
from pathlib import Path


def link_and_sign(output, objects, options):
    mac, identity = options
    with tarfile.open(fileobj=(archive := io.BytesIO()), mode="w") as tar:
        for number, each in enumerate(objects):
            tar.add(each, f"part{number}{Path(each).suffix}")
    steps = [
        'folder=$(mktemp -d) && trap \'rm -r "$folder"\' EXIT && cd "$folder" && tar x',
        "xcrun -sdk iphoneos clang -dynamiclib -arch arm64 -o out.dylib part* >&2",
        f"codesign --force --sign {shlex.quote(identity)} out.dylib >&2",
        "cat out.dylib",
    ]
    no_forwarding = ["-a", "-k", "-x", "-oClearAllForwardings=yes", "-oControlPath=none"]
    command = ["ssh", *no_forwarding, "-oBatchMode=yes", mac, " && ".join(steps)]
    done = subprocess.run(command, input=archive.getvalue(), stdout=subprocess.PIPE, check=True)
    Path(output).write_bytes(done.stdout)


link_and_sign.output_format = "dylib"
