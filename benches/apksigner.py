#!/usr/bin/env python3
"""Compare Cribble's signature verification with apksigner's.

Usage: benches/apksigner.py CRIBBLE FOLDER

Each APK in FOLDER is checked as it is, and as a copy with one byte of its largest entry changed.
The two agree when Cribble verifies exactly the certificates that apksigner does, or none.
"""

import json
import re
import struct
import subprocess
import sys
import tempfile
import zipfile
from collections import Counter
from pathlib import Path

# As Android 14 would, and not for every older release that an app also supports.
APKSIGNER = ["apksigner", "verify", "--print-certs", "--min-sdk-version", "34"]


def by_apksigner(apk: Path) -> set[str]:
    run = subprocess.run([*APKSIGNER, apk], capture_output=True, text=True, check=False)
    if run.returncode != 0:
        return set()
    return set(re.findall(r"^Signer .* certificate SHA-256 digest: (\w+)", run.stdout, re.M))


def by_cribble(cribble: str, apk: Path) -> set[str]:
    run = subprocess.run([cribble, "inspect", apk], capture_output=True, text=True, check=False)
    lines = (json.loads(line) for line in run.stdout.splitlines())
    return set(next(line for line in lines if line["path"] == str(apk))["verified_signers"])


def with_one_byte_changed(apk: Path) -> bytes:
    with zipfile.ZipFile(apk) as archive:
        entries = (
            entry for entry in archive.infolist() if not entry.filename.startswith("META-INF/")
        )
        largest = max(entries, key=lambda entry: entry.compress_size)
    content = bytearray(apk.read_bytes())
    name_and_extra = struct.unpack_from("<HH", content, largest.header_offset + 26)
    content[largest.header_offset + 30 + sum(name_and_extra) + largest.compress_size // 2] ^= 1
    return bytes(content)


def main(cribble: str, folder: str) -> int:
    outcomes: Counter[tuple[str, str]] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch, "changed.apk")
        for apk in sorted(Path(folder).glob("*.apk")):
            copy.write_bytes(with_one_byte_changed(apk))
            for form, path in (("as it is", apk), ("one byte changed", copy)):
                ours, theirs = by_cribble(cribble, path), by_apksigner(path)
                if ours != theirs:
                    print(f"{apk.name}, {form}: Cribble {sorted(ours)}, apksigner {sorted(theirs)}")
                outcomes[
                    form, "differ" if ours != theirs else "both verify" if ours else "both refuse"
                ] += 1
    for (form, outcome), count in sorted(outcomes.items()):
        print(f"{form}: {count} {outcome}")
    return int(any(outcome == "differ" for _, outcome in outcomes))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) == 3 else __doc__)
