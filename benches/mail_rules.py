#!/usr/bin/env python3
"""Counts the messages that the mail rules find, on mail that they were not developed on.

The development part is every third message of each mbox, except in the newest fifth of phishing-pot.
"""

import argparse
import json
import subprocess
from collections import Counter, defaultdict
from pathlib import Path

from measure import SCAN_STATUSES, row, table


def levels(cribble: Path, mbox: Path) -> list[str]:
    """For each message in order, the weightiest that its findings say against it."""
    command = [str(cribble), "scan", "--format", "jsonl", str(mbox)]
    scan = subprocess.run(command, stdout=subprocess.PIPE, check=False)
    if scan.returncode not in SCAN_STATUSES:
        raise subprocess.CalledProcessError(scan.returncode, command)
    found = []
    for record in map(json.loads, scan.stdout.splitlines()):
        if record.get("parent") == str(mbox):
            against = [f["strength"] for f in record["findings"] if f["suggests"] != "benign"]
            if "strong" in against:
                found.append("strong")
            else:
                found.append(["none", "one", "several"][min(against.count("medium"), 2)])
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cribble", type=Path, help="the program")
    parser.add_argument("data", type=Path, help="the folder that holds mail/")
    args = parser.parse_args()

    counts: defaultdict[tuple[bool, str], Counter[str]] = defaultdict(Counter)
    for mbox in sorted((args.data / "mail").rglob("*.mbox.*")):
        source = mbox.relative_to(args.data / "mail").parts[0]
        is_unwanted = not mbox.name.startswith("ham")
        found = levels(args.cribble, mbox)
        for index, level in enumerate(found):
            if source == "phishing-pot" and index >= len(found) * 4 // 5:
                counts[is_unwanted, "phishing-pot, newest fifth"][level] += 1
            elif index % 3:
                counts[is_unwanted, source][level] += 1

    table("Mail rules", "Source", "Class", "Messages", "Strong", "Two medium", "One medium")
    for (is_unwanted, source), count in sorted(counts.items()):
        shares = (f"{count[level] / count.total():.2%}" for level in ("strong", "several", "one"))
        row(source, "unwanted" if is_unwanted else "ham", f"{count.total():,}", *shares)


if __name__ == "__main__":
    main()
