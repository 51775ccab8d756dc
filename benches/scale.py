#!/usr/bin/env python3
"""Shows how time and memory grow: a 1 GB and a 10 GB mbox, and folders of 10,000 and 100,000 files.

The messages are the SpamAssassin corpus over and over. Each round renames every sender and
message id, so that the mailbox context grows as it does in a real mailbox.
"""

import argparse
import itertools
import json
import lzma
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

from measure import cost_and_peak, row, table

ROOT = Path(__file__).resolve().parent.parent
IDENTITY = re.compile(rb"(?im)^((?:from|message-id|in-reply-to|references):[^@\n]*)@")


def rounds(data: Path) -> Iterator[bytes]:
    files = sorted(data.glob("mail/spamassassin/*/*.xz"))
    corpus = b"".join(lzma.decompress(file.read_bytes()) for file in files)
    pieces = IDENTITY.sub(rb"\1<round>@", corpus).split(b"<round>")
    return (str(number).encode().join(pieces) for number in itertools.count())


def write_mbox(path: Path, data: Path, size: int) -> None:
    with path.open("wb") as mbox:
        mbox.writelines(itertools.takewhile(lambda _: mbox.tell() < size, rounds(data)))


def write_folder(path: Path, data: Path, count: int) -> None:
    """One file in ten is an app."""
    app = (ROOT / "fixtures/demo/apps/notes.apk").read_bytes()
    messages = (one for mbox in rounds(data) for one in re.split(rb"(?m)^From .*\n", mbox)[1:])
    path.mkdir()
    for number, message in zip(range(count), messages, strict=False):
        name, content = (f"{number}.eml", message) if number % 10 else (f"{number}.apk", app)
        (path / name).write_bytes(content)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the labelled data")
    parser.add_argument("--cribble", type=Path, default=ROOT / "target/release/cribble")
    args = parser.parse_args()
    table("Scale", "Input", "Items", "CPU s", "Wall s", "Peak MB")
    for name, write, amount in (
        ("10,000 files", write_folder, 10**4),
        ("100,000 files", write_folder, 10**5),
        ("1 GB mbox", write_mbox, 10**9),
        ("10 GB mbox", write_mbox, 10**10),
    ):
        with tempfile.TemporaryDirectory() as work:
            source, results = Path(work, "input"), Path(work, "results.jsonl")
            write(source, args.data, amount)
            spent, peak = cost_and_peak([args.cribble, "scan", source, "--output", results])
            with results.open("rb") as lines:
                lines.seek(-4096, 2)
                found = json.loads(lines.readlines()[-1])["found"]
            row(name, f"{found:,}", f"{spent.cpu:.1f}", f"{spent.wall:.1f}", f"{peak:.0f}")


if __name__ == "__main__":
    main()
