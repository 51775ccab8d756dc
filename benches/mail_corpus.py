"""The labelled mail, split into the part that choices were made on and the part that is reported.

Whole groups go to one side: a campaign of unwanted mail, known by its subject, or a sender of
wanted mail. A third of the groups are for development, and nothing of the newest fifth of
Phishing Pot is.
"""

import gzip
import hashlib
import lzma
import re
from collections.abc import Iterable
from dataclasses import dataclass
from email.errors import HeaderParseError
from email.header import decode_header
from pathlib import Path

SEPARATOR = b"From - Thu Jan  1 00:00:00 1970\n"
POT = "phishing-pot"
HEADER = re.compile(rb"(?m)^\S[^\n]*(?:\n[ \t][^\n]*)*")
FREE_MAIL = (b"gmail.com", b"yahoo.com", b"hotmail.com", b"outlook.com")
# Here one domain holds most senders, so a sender is a person.
OF_COLLEAGUES = ("enron-spam-raw", "lists")


@dataclass(frozen=True, eq=False)
class Message:
    file: Path
    source: str
    collection: str
    unwanted: bool
    development: bool
    newest: bool
    raw: bytes


def header(raw: bytes, name: bytes) -> bytes:
    found = re.search(rb"(?mi)^" + name + rb":(.*(?:\n[ \t].*)*)", raw.partition(b"\n\n")[0])
    return found[1].strip() if found else b""


def campaign(raw: bytes) -> bytes:
    subject = header(raw, b"subject")
    try:
        parts = [part for part, _ in decode_header(subject.decode("latin-1"))]
        subject = b"".join(it if isinstance(it, bytes) else it.encode() for it in parts)
    except HeaderParseError:
        pass
    return re.sub(rb"[^a-z\x80-\xff]", b"", subject.lower())


def sender(raw: bytes, source: str) -> bytes:
    if source in OF_COLLEAGUES:
        return header(raw, b"from").lower()
    addresses = re.findall(rb"[\w.+-]+@[\w.-]+", header(raw, b"from").lower())
    if not addresses:
        return b""
    domain = b".".join(addresses[-1].partition(b"@")[2].split(b".")[-2:])
    return bytes(addresses[-1]) if domain in FREE_MAIL else domain


def read(data: Path) -> list[Message]:
    """Every message under `data`/mail but Ling-Spam's, in the order of its file."""
    messages = []
    for path in sorted((data / "mail").rglob("*.mbox.*")):
        file = path.relative_to(data)
        source = file.parts[1]
        if source == "lingspam":
            continue
        content = (lzma if path.suffix == ".xz" else gzip).decompress(path.read_bytes())
        raws = [raw.partition(b"\n")[2] + b"\n" for raw in content.split(b"\nFrom ")]
        collection = f"{source}/hard_ham" if path.parent.name == "hard_ham" else source
        unwanted = not path.name.startswith("ham")
        for index, raw in enumerate(raws):
            newest = source == POT and index >= len(raws) * 4 // 5
            who, what = sender(raw, source), campaign(raw)
            group = (what or who) if unwanted else (who or what)
            chosen = int.from_bytes(hashlib.sha256(group).digest()) % 3 == 0
            development = chosen and not newest
            messages.append(Message(file, source, collection, unwanted, development, newest, raw))
    return messages


def write_mbox(path: Path, raws: Iterable[bytes]) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as mbox:
        mbox.writelines(SEPARATOR + raw for raw in raws)
    return path


def write_data(folder: Path, messages: Iterable[Message]) -> Path:
    """A data folder for recipes that holds these messages alone, decompressed."""
    files: dict[Path, list[bytes]] = {}
    for message in messages:
        files.setdefault(message.file, []).append(message.raw)
    for file, raws in files.items():
        write_mbox(folder / file, raws)
    return folder
