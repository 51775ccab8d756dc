#!/usr/bin/env python3
"""Times PDFs against pdftotext and QR codes against zbarimg, side by side in CPU seconds.

Cribble gets each file attached to a message, and does a whole scan: it also decodes the message,
searches the PDFs' pictures and drawings for codes, and judges. Needs poppler-utils and zbar-tools.
"""

import argparse
import json
import os
import statistics
import tempfile
from email.message import EmailMessage
from pathlib import Path
from typing import Any

from measure import Command, cost, row, table

ROOT = Path(__file__).resolve().parent.parent
ZBAR_FOUND_NOT_ALL = 4


def listed(folder: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in (folder / "expected.jsonl").read_bytes().splitlines()]


def attach(files: list[Path], folder: Path) -> Path:
    folder.mkdir()
    for number, file in enumerate(files):
        message = EmailMessage()
        message["From"], message["To"] = "ada@example.org", "bob@example.org"
        message["Subject"] = "As discussed"
        message.set_content("The file from the meeting is attached.")
        message.add_attachment(file.read_bytes(), "application", "octet-stream", filename=file.name)
        (folder / f"{number}.eml").write_bytes(bytes(message))
    return folder


def compare(name: str, count: int, ours: Command, theirs: list[Command], runs: int) -> None:
    our_times, their_times = [], []
    for _ in range(runs):
        our_times.append(cost(ours).cpu)
        their_times.append(sum(cost(it, statuses=(0, ZBAR_FOUND_NOT_ALL)).cpu for it in theirs))
    our_time, their_time = statistics.median(our_times), statistics.median(their_times)
    row(name, count, f"{their_time:.3f}", f"{our_time:.3f}", f"{their_time / our_time:.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cribble", type=Path, default=ROOT / "target/release/cribble")
    parser.add_argument("--data", type=Path, default=os.environ.get("CRIBBLE_DATA"))
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()
    if args.data is None:
        parser.error("give --data, or set CRIBBLE_DATA")
    pdf_folder, qr_folder = args.data / "formats/pdf", args.data / "formats/qr"
    pdfs = {pdf_folder / it["file"]: it["password"] or "" for it in listed(pdf_folder)}
    pictures = [qr_folder / it["file"] for it in listed(qr_folder)]
    scan: Command = [args.cribble, "scan", "--threads=1", "--format=jsonl"]

    table("PDFs and QR codes", "Peer", "Files", "Peer, CPU s", "Cribble, CPU s", "Times as fast")
    with tempfile.TemporaryDirectory() as work:
        passwords = [f"--password={password}" for password in sorted(set(pdfs.values()) - {""})]
        ours = [*scan, *passwords, attach(list(pdfs), Path(work, "pdf"))]
        each: list[Command] = [
            ["pdftotext", "-q", "-upw", it, pdf, "-"] for pdf, it in pdfs.items()
        ]
        compare("pdftotext", len(pdfs), ours, each, args.runs)

        zbar = ["zbarimg", "--quiet", "--nodbus", "-Sdisable", "-Sqrcode.enable", *pictures]
        ours = [*scan, attach(pictures, Path(work, "qr"))]
        compare("zbarimg, QR only", len(pictures), ours, [zbar], args.runs)


if __name__ == "__main__":
    main()
