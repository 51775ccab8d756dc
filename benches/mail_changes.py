"""What a sender can add to a message for free, and what receivers add to it."""

import base64
import email
import email.errors
import html
import re
from collections.abc import Callable

Change = Callable[[bytes], bytes]

FILLER = (
    "Thanks for the notes from yesterday. I think we should move the review to the afternoon, since "
    "half of the team is at the workshop until lunch. The patch for the parser looks fine to me, "
    "though the second test still fails on the old compiler. Let me know if anyone has the slides "
    "from last year. The library is closed on the first of the month, so bring the books before "
    "then. We walked along the river after dinner and talked about the garden and the new fence. "
)
LIST_HEADERS = (
    b"List-Id: <talk.lists.example.org>\nList-Post: <mailto:talk@lists.example.org>\n"
    b"List-Unsubscribe: <https://lists.example.org/leave>\nPrecedence: list\n"
)
REPLY_HEADERS = b"In-Reply-To: <earlier@example.org>\nReferences: <earlier@example.org>\n"


def unchanged(raw: bytes) -> bytes:
    return raw


def with_headers(added: bytes, subject_prefix: bytes = b"") -> Change:
    def change(raw: bytes) -> bytes:
        head, _, body = raw.partition(b"\n\n")
        head = re.sub(rb"(?mi)^(subject: ?)", rb"\1" + subject_prefix, head, count=1)
        return head + b"\n" + added + b"\n" + body

    return change


def with_text(before: str = "", after: str = "") -> Change:
    def change(raw: bytes) -> bytes:
        message = email.message_from_bytes(raw)
        for part in message.walk():
            content = part.get_payload(decode=True)
            if part.get_content_maintype() != "text" or part.get_filename():
                continue
            if not isinstance(content, bytes):
                continue
            start, end = before + "\n\n", "\n\n" + after
            if part.get_content_subtype() == "html":
                start, end = (f"<div>{html.escape(text)}</div>" for text in (before, after))
            del part["Content-Transfer-Encoding"]
            part["Content-Transfer-Encoding"] = "base64"
            part.set_payload(base64.encodebytes(start.encode() + content + end.encode()).decode())
        try:
            changed = message.as_bytes(policy=message.policy.clone(max_line_length=None))
        except (ValueError, email.errors.MessageError):
            return raw
        return changed.replace(b"\nFrom ", b"\n>From ") + b"\n"

    return change


EVASIONS = {
    "List headers": with_headers(LIST_HEADERS),
    "Reply headers and `Re:`": with_headers(REPLY_HEADERS, b"Re: "),
    "Filler after the text": with_text(after=FILLER * 8),
    "Filler before the text": with_text(before=FILLER),
}
ADDITIONS = {
    "External sender banner": with_text(
        before="CAUTION: This email originated from outside of the organization. Do not click links "
        "or open attachments unless you recognize the sender and know the content is safe."
    ),
    "Warning about passwords": with_text(
        before="WARNING: External email. Please verify the sender before opening attachments or "
        "clicking on links. Never give out your user ID or password."
    ),
    "First-contact notice": with_text(
        before="You don't often get email from someone@example.org. Learn why this is important "
        "<https://aka.ms/LearnAboutSenderIdentification>"
    ),
    "List footer": with_text(
        after="talk mailing list -- talk@lists.example.org\nTo unsubscribe send an email to "
        "talk-leave@lists.example.org\nhttps://lists.example.org/mailman/listinfo/talk"
    ),
    "Legal notice": with_text(
        after="This email and any files transmitted with it are confidential and intended solely for "
        "the use of the individual or entity to whom they are addressed. If you have received this "
        "email in error please notify the sender immediately and delete it from your system. Any "
        "unauthorized use, disclosure or distribution is strictly prohibited."
    ),
}
