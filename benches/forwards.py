#!/usr/bin/env python3
"""Forwards labelled mail inline, as mail programs do, and counts the verdicts that survive.

Each message is scanned alone, as it arrived and in each layout. A forward keeps the sender's name
and address, the subject, the body and the attachments, and loses every other header.
"""

import argparse
import email
import html
import json
import subprocess
import tempfile
from email.errors import HeaderParseError
from email.header import Header, decode_header, make_header
from email.message import Message
from email.mime.multipart import MIMEMultipart
from email.mime.text import MIMEText
from pathlib import Path

import mail_corpus
from measure import SCAN_STATUSES, row, table

NOTE = "Is this one real?"
LAYOUTS = {
    "Gmail": "---------- Forwarded message ---------\nFrom: {0}\nDate: {1}\nSubject: {2}\nTo: {3}",
    "Outlook": "________________________________\nFrom: {0}\nSent: {1}\nTo: {3}\nSubject: {2}",
}
REPORTER = "Kim Larsen <kim@harbour-freight.com>"


def shown(message: Message, name: str) -> str:
    value = message.get(name, "")
    try:
        value = str(make_header(decode_header(value)))
    except (HeaderParseError, LookupError, UnicodeError):
        value = str(value)
    return " ".join(value.encode(errors="replace").decode().split())


def text_of(part: Message) -> str:
    content = part.get_payload(decode=True)
    assert isinstance(content, bytes)
    try:
        return content.decode(part.get_content_charset() or "utf-8", "replace")
    except LookupError:
        return content.decode(errors="replace")


def forwarded(raw: bytes, layout: str) -> bytes:
    original = email.message_from_bytes(raw)
    parts = [part for part in original.walk() if not part.is_multipart()]
    bodies = {it.get_content_type(): it for it in reversed(parts) if not it.get_filename()}
    fields = (shown(original, name) for name in ("From", "Date", "Subject"))
    head = f"{NOTE}\n\n{layout.format(*fields, REPORTER)}\n\n"
    if "text/html" in bodies:
        markup = html.escape(head).replace("\n", "<br>")
        body = MIMEText(f"<div>{markup}</div>{text_of(bodies['text/html'])}", "html", "utf-8")
    else:
        text = text_of(bodies["text/plain"]) if "text/plain" in bodies else ""
        body = MIMEText(head + text, "plain", "utf-8")
    forward = MIMEMultipart(_subparts=[body])
    forward["From"], forward["To"] = REPORTER, "abuse@harbour-freight.com"
    forward["Subject"] = Header("Fwd: " + shown(original, "Subject"), "utf-8").encode()
    for part in parts:
        if part.get_filename() or part.get_content_maintype() not in ("text", "multipart"):
            forward.attach(part)
    return forward.as_bytes()


def flagged(cribble: Path, raws: list[bytes]) -> set[int]:
    """The positions of the flagged messages. Each has a folder, and so a mailbox, of its own."""
    with tempfile.TemporaryDirectory() as folder:
        for position, raw in enumerate(raws):
            Path(folder, str(position)).mkdir()
            Path(folder, str(position), "message.eml").write_bytes(raw)
        command = [str(cribble), "scan", "--format", "jsonl", folder]
        scan = subprocess.run(command, stdout=subprocess.PIPE, check=False)
    if scan.returncode not in SCAN_STATUSES:
        raise subprocess.CalledProcessError(scan.returncode, command)
    records = (it for it in map(json.loads, scan.stdout.splitlines()) if it.get("depth") == 0)
    return {
        int(Path(it["path"]).parent.name)
        for it in records
        if it["verdict"] not in ("benign", "unknown")
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cribble", type=Path, help="the program")
    parser.add_argument("data", type=Path, help="the folder that holds mail/")
    parser.add_argument("--development", action="store_true", help="use the development part")
    parser.add_argument("--most", type=int, default=10_000, help="messages from each source")
    args = parser.parse_args()

    messages = [it for it in mail_corpus.read(args.data) if it.development == args.development]
    table("Inline forwards", "Mail", "Layout", "Messages", "Flagged", "Still", "Newly")
    for name, raws in {
        "Phishing Pot": [it.raw for it in messages if it.source == mail_corpus.POT],
        "Wanted mail": [it.raw for it in messages if not it.unwanted],
    }.items():
        sample = raws[:: -(-len(raws) // args.most)]
        before = flagged(args.cribble, sample)
        for program, layout in LAYOUTS.items():
            after = flagged(args.cribble, [forwarded(raw, layout) for raw in sample])
            still = f"{len(before & after) / len(before):.1%}" if before else "-"
            row(name, program, f"{len(sample):,}", f"{len(before):,}", still, len(after - before))


if __name__ == "__main__":
    main()
