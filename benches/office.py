#!/usr/bin/env python3
"""Time Cribble and olevba side by side on the same Office files.

Usage: benches/office.py CRIBBLE OLEVBA FOLDER

Each tool reads all files in one process, so Python starts once. Cribble also reads their text and
searches their pictures for QR codes, which olevba does not. Neither is given a password.
"""

import sys
from pathlib import Path

from measure import cost, row, table

# olevba reads neither OpenDocument nor OneNote.
SUFFIXES = (".doc", ".xls", ".ppt", ".rtf")
# Its exit status names the last kind of file that it could not read.
OLEVBA_STATUSES = range(10)
LOCK = "EncryptedPackage".encode("utf-16-le")


def main(cribble: str, olevba: str, folder: str) -> None:
    files = sorted(path for path in Path(folder).rglob("*") if path.suffix.startswith(SUFFIXES))
    # Trying Excel's default password takes up to 100,000 hash rounds, whatever the language.
    unlocked = [path for path in files if LOCK not in path.read_bytes()]
    table("Office files, CPU seconds", "Files", "Cribble", "olevba", "Ratio")
    for name, chosen in (("all", files), ("without key derivation", unlocked)):
        ours = cost([cribble, "scan", "--threads", "1", "--format", "jsonl", *chosen], runs=5).cpu
        theirs = cost([olevba, *chosen], runs=3, statuses=OLEVBA_STATUSES).cpu
        row(f"{len(chosen)}, {name}", f"{ours:.3f}", f"{theirs:.3f}", f"{theirs / ours:.1f}")


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])
