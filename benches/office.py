#!/usr/bin/env python3
"""Time Cribble and olevba side by side on the same Office files.

Usage: benches/office.py CRIBBLE OLEVBA FOLDER

Cribble also reads their text and searches their pictures for QR codes, which olevba does not.
Neither is given a password.
"""

import sys
from pathlib import Path

from measure import cost, row, table

# olevba reads neither OpenDocument nor OneNote.
SUFFIXES = (".doc", ".xls", ".ppt", ".rtf")
# Its exit status names what it could not read. The last one says that it could not decrypt.
OLEVBA_STATUSES = range(10)
# What the names of the locked samples hold.
LOCKED = ("pass", "protectedFile")


def main(cribble: str, olevba: str, folder: str) -> None:
    files = sorted(path for path in Path(folder).rglob("*") if path.suffix.startswith(SUFFIXES))
    scan = [cribble, "scan", "--threads", "1", "--format", "jsonl"]
    table("Office files, CPU seconds", "Files", "Cribble", "olevba", "Ratio")
    ours = sum(cost([*scan, path]).cpu for path in files)
    theirs = sum(cost([olevba, path], statuses=OLEVBA_STATUSES).cpu for path in files)
    row(f"{len(files)}, a process each", f"{ours:.3f}", f"{theirs:.3f}", f"{theirs / ours:.1f}")

    # olevba ends its whole run at the first file that it cannot decrypt.
    plain = [path for path in files if not any(word in path.name for word in LOCKED)]
    ours, theirs = (
        cost([*scan, *plain], runs=5).cpu,
        cost([olevba, *plain], statuses=OLEVBA_STATUSES[:-1]).cpu,
    )
    row(
        f"{len(plain)} not locked, one process",
        f"{ours:.3f}",
        f"{theirs:.3f}",
        f"{theirs / ours:.1f}",
    )


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])
