"""PDFs and pictures that are built to pass a limit or to be slow, for hostile.py."""

import struct
import zlib
from collections.abc import Callable, Iterable

MB = 1_000_000
CATALOG = b"<</Type/Catalog/Pages 2 0 R>>"


def stream(data: bytes, entries: bytes = b"") -> bytes:
    return b"<<%s/Length %d>>stream\n%s\nendstream" % (entries, len(data), data)


def deflated(data: bytes, entries: bytes = b"") -> bytes:
    return stream(zlib.compress(data), entries + b"/Filter/FlateDecode")


def zeros(megabytes: int) -> bytes:
    """A zlib stream, made quickly by repeating one block. No reader gets as far as its checksum."""
    compressor = zlib.compressobj(wbits=-15)
    block = compressor.compress(bytes(MB)) + compressor.flush(zlib.Z_FULL_FLUSH)
    return b"x\x9c" + block * megabytes + compressor.flush() + bytes(4)


def bomb(entries: bytes = b"") -> bytes:
    return stream(zlib.compress(zeros(4000)), entries + b"/Filter[/FlateDecode/FlateDecode]")


def pdf(objects: Iterable[bytes], packed: Iterable[int] = ()) -> bytes:
    """Objects count from 1. Each of `packed` is the object stream that holds one further object."""
    file, rows = bytearray(b"%PDF-1.7\n"), [bytes(7)]
    for number, body in enumerate(objects, 1):
        rows.append(struct.pack(">BIH", 1, len(file), 0))
        file += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    rows += [struct.pack(">BIH", 2, container, 0) for container in packed]
    table = deflated(b"".join(rows), b"/Type/XRef/W[1 4 2]/Root 1 0 R/Size %d" % len(rows))
    return bytes(file) + b"%d 0 obj\n%s\nendobj\nstartxref\n%d\n%%%%EOF" % (
        len(rows),
        table,
        len(file),
    )


def one_page(
    content: bytes, resources: bytes = b"", more: Iterable[bytes] = (), packed: Iterable[int] = ()
) -> bytes:
    """The content is object 3, and `more` counts from 4."""
    pages = b"<</Type/Pages/Kids[<</Contents 3 0 R/Resources<<%s>>>>]>>" % resources
    return pdf([CATALOG, pages, content, *more], packed)


def many_pages(count: int, page: bytes, *more: bytes) -> bytes:
    return pdf([CATALOG, b"<</Type/Pages/Kids[%s]>>" % (page * count), *more])


def forms_that_multiply() -> bytes:
    form = b"/Subtype/Form/Resources<</XObject<</F %d 0 R>>>>"
    forms = [stream(b"/F Do " * 10, form % (number + 1)) for number in range(4, 40)]
    return one_page(stream(b"/F Do"), b"/XObject<</F 4 0 R>>", forms)


def chain_of_object_streams(count: int) -> bytes:
    """The length of each is an object in the next."""
    first = 4 + count
    link = b"<</Type/ObjStm/N 1/First 8/Length %d 0 R>>stream\n%-8s10\nendstream"
    links = [link % (first + index + 1, b"%d 0" % (first + index)) for index in range(count)]
    return one_page(stream(b""), more=links, packed=range(4, first))


def picture(width: int, height: int, data: bytes, entries: bytes) -> bytes:
    return stream(data, b"/Subtype/Image/Width %d/Height %d%s" % (width, height, entries))


def png(width: int, height: int, compressed: bytes) -> bytes:
    """In 8-bit grey."""

    def chunk(body: bytes) -> bytes:
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = b"IHDR" + struct.pack(">IIB4x", width, height, 8)
    return b"\x89PNG\r\n\x1a\n" + chunk(header) + chunk(b"IDAT" + compressed) + chunk(b"IEND")


def finder_patterns(count: int) -> bytes:
    """A square of `count` by `count` corner marks that belong to no code."""
    rings = [[max(abs(x), abs(y)) for x in range(-8, 8)] for y in range(-8, 8)]
    rows = [b"\0" + bytes(0 if ring in (0, 1, 3) else 255 for ring in row) * count for row in rings]
    return png(16 * count, 16 * count, zlib.compress(b"".join(rows) * count))


def gif_of_frames(count: int) -> bytes:
    """Frames of one pixel on a screen of 4,000 by 4,000."""
    frame = b"," + struct.pack("<4HB", 0, 0, 1, 1, 0) + b"\2\2\x44\1\0"
    return (
        b"GIF89a" + struct.pack("<2H3B", 4000, 4000, 0x80, 0, 0) + bytes(6) + frame * count + b";"
    )


FAX = b"/Filter/CCITTFaxDecode/DecodeParms<</K -1/Columns 8000>>"
LARGE_DICTIONARY = b"<<%s>>" % b"".join(b"/k%d 0" % key for key in range(200_000))

PAST_A_LIMIT: dict[str, Callable[[], bytes]] = {
    "A PDF page of 4 GB": lambda: one_page(bomb()),
    "A PDF object stream of 4 GB": lambda: one_page(stream(b""), more=[bomb()], packed=[4]),
    "A PDF cross-reference stream of 4 GB": lambda: (
        b"%%PDF-1.7\n1 0 obj%s\nstartxref\n9" % bomb(b"/W[1 4 2]/Size 9")
    ),
    "A file of 4 GB in a PDF": lambda: one_page(stream(b""), more=[b"<</EF<</F 5 0 R>>>>", bomb()]),
    "2 million PDF objects": lambda: one_page(stream(b""), packed=[3] * 2 * MB),
    "100,000 PDF pages": lambda: many_pages(100_000, b"<<>> "),
    "PDF pages that share one large dictionary": lambda: many_pages(
        9000, b"<</Resources 3 0 R>>", LARGE_DICTIONARY
    ),
    "PDF forms that call each other 10^36 times": forms_that_multiply,
    "A PDF form that calls itself": lambda: one_page(stream(b"/F Do"), b"/XObject<</F 3 0 R>>"),
    "A chain of 20,000 PDF object streams": lambda: chain_of_object_streams(20_000),
    "5 million corners on a PDF page": lambda: one_page(deflated(b"9 9 5 5 re f " * MB)),
    "A damaged PDF of unclosed strings": lambda: b"%PDF-1.7\n" + b"<</a( " * MB,
    "1,000 PDF pictures of 64 million pixels": lambda: one_page(
        stream(b""), more=[picture(8000, 8000, b"\xff" * 1000, FAX)] * 1000
    ),
    "A PNG of 2,500 million pixels": lambda: png(50_000, 50_000, zeros(2501)),
    "A GIF of 10,000 large frames": lambda: gif_of_frames(10_000),
    "60,000 QR finder patterns": lambda: finder_patterns(250),
    "900 QR finder patterns": lambda: finder_patterns(30),
}

BUILT_TO_BE_SLOW: dict[str, Callable[[int], bytes]] = {
    "PDF text, a letter at a time": lambda size: one_page(stream(b"9 0 Td(a)Tj " * (size // 12))),
    "PDF states that are saved and never restored": lambda size: one_page(
        stream(b"q " * (size // 2))
    ),
    "Inline PDF pictures with two ends": lambda size: one_page(
        stream(b"BI/W 1/H 1 ID x EI EI ".ljust(1000) * (size // 1000))
    ),
    "PDF dictionaries 60 levels deep": lambda size: one_page(
        stream(b""), more=[b"<</a" * 60 + b" 0" + b">>" * 60 + b" " * 9000] * (size // 9000)
    ),
}
