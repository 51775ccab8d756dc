#!/usr/bin/env python3
"""Fills fuzz/corpus/ with starting inputs made from the fixtures."""

import gzip
import hashlib
import io
import tarfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

FUZZ = Path(__file__).resolve().parent
FIXTURES = FUZZ.parent / "fixtures"
SEPARATOR = b"From - Mon Jan  5 09:00:00 2026\n"


def files(*patterns: str) -> list[bytes]:
    return [path.read_bytes() for pattern in patterns for path in sorted(FIXTURES.rglob(pattern))]


def entries(app: bytes) -> dict[str, bytes]:
    try:
        with zipfile.ZipFile(io.BytesIO(app)) as archive:
            return {name: archive.read(name) for name in archive.namelist()}
    except (zipfile.BadZipFile, RuntimeError):  # The cut-off and the tampered fixture.
        return {}


def archives(content: bytes) -> Iterator[bytes]:
    zipped, tarred = io.BytesIO(), io.BytesIO()
    with zipfile.ZipFile(zipped, "w") as archive:
        archive.writestr("Inbox.mbox", content)
    with tarfile.open(fileobj=tarred, mode="w") as tar:
        member = tarfile.TarInfo("Inbox.mbox")
        member.size = len(content)
        tar.addfile(member, io.BytesIO(content))
    yield from (zipped.getvalue(), tarred.getvalue(), gzip.compress(content))


def seeds() -> dict[str, list[bytes]]:
    apps, messages = files("*.apk"), files("*.eml")
    opened = [app for app in map(entries, apps) if app]
    manifests = [(app["AndroidManifest.xml"], app.get("resources.arsc", b"")) for app in opened]
    mailboxes = files("*.mbox") + [SEPARATOR + message for message in messages]
    stored = files("*.msg", "*.tnef", "*.pst") + [b"%d\n%s" % (len(m), m) for m in messages]
    return {
        "apk": apps,
        "resources": [len(xml).to_bytes(2, "little") + xml + table for xml, table in manifests],
        "dex": [app["classes.dex"] for app in opened if "classes.dex" in app],
        "mail": mailboxes,
        "outlook": stored,
        "scan": [*apps, *messages, *stored, *mailboxes, *archives(mailboxes[0])],
    }


def main() -> None:
    for target, inputs in seeds().items():
        corpus = FUZZ / "corpus" / target
        corpus.mkdir(parents=True, exist_ok=True)
        for content in inputs:
            (corpus / hashlib.sha1(content).hexdigest()).write_bytes(content)


if __name__ == "__main__":
    main()
