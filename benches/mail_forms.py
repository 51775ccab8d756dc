#!/usr/bin/env python3
"""Times a full scan of the same messages in every export form, per message, against mbox.

python3 benches/mail_forms.py MAILBOX... [--cribble PROGRAM]

Each MAILBOX is an mboxrd file, plain or .xz. Messages are drawn evenly from all of them.
"""

import argparse
import gzip
import json
import lzma
import re
import resource
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SEPARATOR = b"From - Mon Jan  5 09:00:00 2026\n"
PROPERTY_LIST = b'<?xml version="1.0"?>\n<plist version="1.0"><dict/></plist>\n'
FORMS = {
    "mbox": "mail.mbox",
    "mbox.gz": "mail.mbox.gz",
    "Takeout zip": "takeout.zip",
    "Takeout tgz": "takeout.tar.gz",
    ".eml files": "eml",
    ".eml files in a tar": "eml.tar",
    ".eml files in a zip": "eml.zip",
    "Apple Mail": "apple",
    ".msg": "msg",
    ".msg with RTF bodies": "msg-rtf",
    "TNEF": "tnef",
    "PST": "mail.pst",
}


def read_messages(path: Path) -> list[bytes]:
    """The messages of one mailbox, still quoted."""
    content = path.read_bytes()
    content = lzma.decompress(content) if path.suffix == ".xz" else content
    return re.split(rb"(?m)^From .*\n", content)[1:]


def write_forms(messages: list[bytes], folder: Path) -> None:
    """Writes every entry of FORMS."""
    mailbox = b"".join(SEPARATOR + message for message in messages)
    files = {"mail.mbox": mailbox, "mail.mbox.gz": gzip.compress(mailbox, 6)}
    for number, quoted in enumerate(messages):
        message = re.sub(rb"(?m)^>(>*From )", rb"\1", quoted)[:-1]
        files[f"eml/{number}.eml"] = message
        files[f"apple/Messages/{number}.emlx"] = b"%d\n%b%b" % (
            len(message),
            message,
            PROPERTY_LIST,
        )
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    for kind in ("zip", "gztar"):
        shutil.make_archive(str(folder / "takeout"), kind, folder, "mail.mbox")
    for kind in ("zip", "tar"):
        shutil.make_archive(str(folder / "eml"), kind, folder, "eml")
    export = ROOT / "fixtures/mailboxes/export.py"
    subprocess.run([sys.executable, "-B", export, folder / "eml", folder], check=True)


def children_cpu_seconds() -> float:
    """User and system time of all finished child processes."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def scan_seconds(cribble: Path, path: Path, count: int) -> float:
    """The CPU time of one scan, which must give a record for every message."""
    command = [str(cribble), "scan", "--format", "jsonl", "--threads", "1", str(path)]
    before = children_cpu_seconds()
    output = subprocess.run(command, capture_output=True, check=False).stdout
    seconds = children_cpu_seconds() - before
    if json.loads(output.splitlines()[-1])["kinds"].get("message", 0) < count:
        sys.exit(f"{path}: messages are missing from the scan")
    return seconds


def measure(cribble: Path, messages: list[bytes], count: int, runs: int) -> list[str]:
    """One table cell per form: the best of `runs`, taken in turns so that noise is shared."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_forms([messages[at * len(messages) // count] for at in range(count)], folder)
        rounds = [
            [scan_seconds(cribble, folder / path, count) for path in FORMS.values()]
            for _ in range(runs)
        ]
    best = [min(times) for times in zip(*rounds, strict=True)]
    return [f"{seconds / count * 1e6:.0f} µs | {seconds / best[0]:.2f}" for seconds in best]


def main() -> None:
    """Prints the table in Markdown."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mailboxes", type=Path, nargs="+")
    parser.add_argument("--cribble", type=Path, default=ROOT / "target/release/cribble")
    parser.add_argument("--counts", type=int, nargs="+", default=[20, 2000])
    parser.add_argument("--runs", type=int, default=5)
    arguments = parser.parse_args()

    messages = [message for path in arguments.mailboxes for message in read_messages(path)]
    columns = [
        measure(arguments.cribble, messages, count, arguments.runs) for count in arguments.counts
    ]
    print("| Form |", *(f"Per message of {count:,} | Against mbox |" for count in arguments.counts))
    print("|---|" + "--:|--:|" * len(columns))
    for form, *cells in zip(FORMS, *columns, strict=True):
        print(f"| {form} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
