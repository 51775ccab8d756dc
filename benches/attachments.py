#!/usr/bin/env python3
"""Times messages with each kind of attachment, and 10,000 with a realistic mix of them."""

import argparse
import base64
import io
import os
import random
import tempfile
import zipfile
from collections.abc import Callable, Iterable
from pathlib import Path

from measure import cost, row, table
from PIL import Image, ImageDraw, ImageFilter

ROOT = Path(__file__).resolve().parent.parent
BODY = "The figures that we spoke about on Monday are ready. Tell me what you think.\n" * 12
# How many of every 1,000 messages carry each kind.
MIX = {
    "Nothing": 700,
    "Two logos": 200,
    "A photo": 20,
    "A PDF": 50,
    "An Office file": 25,
    "A zip": 5,
}
RECURRING_LOGOS = 50

File = tuple[str, bytes]


def encoded(picture: Image.Image, kind: str) -> bytes:
    buffer = io.BytesIO()
    picture.save(buffer, kind)
    return buffer.getvalue()


def logo(chance: random.Random) -> bytes:
    picture = Image.new("RGB", (chance.randint(120, 400), chance.randint(40, 120)), "white")
    draw = ImageDraw.Draw(picture)
    draw.ellipse((4, 4, 36, 36), fill=tuple(chance.randbytes(3)))
    draw.text((44, 8), f"Company {chance.randint(1, 999)}", fill="navy", font_size=22)
    return encoded(picture, "PNG")


def photo(chance: random.Random) -> bytes:
    """Three megapixels with shapes at several scales, and grain."""
    size = (2016, 1512)
    picture = Image.new("RGB", size)
    for weight, width in [(1.0, 8), (0.35, 64), (0.2, 400), (0.1, size[0])]:
        small = (width, width * 3 // 4)
        noise = Image.frombytes("RGB", small, chance.randbytes(small[0] * small[1] * 3))
        picture = Image.blend(picture, noise.resize(size, Image.Resampling.BICUBIC), weight)
    return encoded(picture.filter(ImageFilter.SHARPEN), "JPEG")


def zipped(files: Iterable[File]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for number, (name, content) in enumerate(files):
            archive.writestr(f"{number}-{name}", content)
    return buffer.getvalue()


def makers(data: Path, chance: random.Random) -> dict[str, Callable[[], list[File]]]:
    def samples(folder: str, *suffixes: str) -> list[File]:
        paths = sorted(path for path in (data / folder).rglob("*") if path.suffix in suffixes)
        return [(f"file{path.suffix}", path.read_bytes()) for path in paths]

    def fresh(files: list[File]) -> File:
        """Bytes after the end make each copy new to the scan, as most real attachments are."""
        name, content = chance.choice(files)
        return name, content + b"\n%%%d\n" % chance.getrandbits(48)

    logos = [("logo.png", logo(chance)) for _ in range(RECURRING_LOGOS)]
    photos = [("photo.jpg", photo(chance)) for _ in range(3)]
    pdfs = samples("formats/pdf", ".pdf")
    office = samples("formats/office", ".docx", ".xlsx", ".pptx", ".doc", ".xls")
    return {
        "Nothing": list,
        "Two logos": lambda: [chance.choice(logos), fresh(logos)],
        "A photo": lambda: [fresh(photos)],
        "A PDF": lambda: [fresh(pdfs)],
        "An Office file": lambda: [fresh(office)],
        "A zip": lambda: [("files.zip", zipped([fresh(pdfs), fresh(office)]))],
    }


def message(number: int, files: list[File]) -> bytes:
    parts = [
        f"From a Mon Jan  5 09:00:00 2026\nFrom: colleague{number % 300}@example.org\n"
        f"To: owner@example.org\nSubject: Figures {number}\nMessage-ID: <{number}@example.org>\n"
        f"Content-Type: multipart/mixed; boundary=b\n\n--b\n\n{BODY}".encode()
    ]
    for name, content in files:
        headers = f"--b\nContent-Type: application/octet-stream; name={name}\n"
        parts += [headers.encode(), b"Content-Transfer-Encoding: base64\n\n"]
        parts.append(base64.encodebytes(content))
    return b"".join(parts) + b"--b--\n\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cribble", type=Path, default=ROOT / "target/release/cribble")
    parser.add_argument("--messages", type=int, default=10_000)
    arguments = parser.parse_args()
    chance = random.Random(1)
    make = makers(Path(os.environ["CRIBBLE_DATA"]), chance)
    mailboxes = {kind: [kind] * (arguments.messages * share // 1000) for kind, share in MIX.items()}
    mixed = [kind for kinds in mailboxes.values() for kind in kinds]
    mailboxes["All of them, mixed"] = chance.sample(mixed, len(mixed))

    table("Attachments", "Each message carries", "Messages", "MB", "CPU s", "CPU ms a message")
    for title, kinds in mailboxes.items():
        with tempfile.NamedTemporaryFile(suffix=".mbox") as mailbox:
            mailbox.writelines(message(number, make[kind]()) for number, kind in enumerate(kinds))
            mailbox.flush()
            cpu = cost([arguments.cribble, "scan", mailbox.name, "--format", "jsonl"]).cpu
            megabytes, each = mailbox.tell() / 1e6, 1000 * cpu / len(kinds)
            row(title, len(kinds), f"{megabytes:.0f}", f"{cpu:.2f}", f"{each:.2f}")


if __name__ == "__main__":
    main()
