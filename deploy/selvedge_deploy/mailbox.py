"""The local stack's mail server. It passes nothing on, and keeps each message as a file."""

import asyncio
import sys
from collections.abc import Iterator
from datetime import UTC, datetime
from email import message_from_bytes, policy
from email.message import EmailMessage
from pathlib import Path

from aiosmtpd.smtp import SMTP, Envelope, Session

from selvedge.tls.files import write_private

SHOWN_HEADERS = ("Date", "From", "To", "Subject")


class Mailbox:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    async def handle_DATA(self, server: SMTP, session: Session, envelope: Envelope) -> str:  # noqa: N802
        self.keep(envelope.original_content or b"")
        return "250 Kept"

    def keep(self, content: bytes) -> None:
        self.folder.mkdir(mode=0o700, exist_ok=True)
        write_private(self.folder / f"{datetime.now(UTC):%Y%m%dT%H%M%S.%f}.eml", content.replace(b"\r\n", b"\n"))

    def newest_first(self, recipient: str | None = None) -> Iterator[EmailMessage]:
        for file in sorted(self.folder.glob("*.eml"), reverse=True):
            message = message_from_bytes(file.read_bytes(), policy=policy.default)
            if recipient is None or str(message["To"]).lower() == recipient.lower():
                yield message


def render(message: EmailMessage) -> str:
    body = message.get_body(["plain"])
    return "\n".join([*(f"{name}: {message[name]}" for name in SHOWN_HEADERS), "", body.get_content() if body else ""])


async def serve(port: int, mailbox: Mailbox) -> None:
    loop = asyncio.get_running_loop()
    server = await loop.create_server(lambda: SMTP(mailbox, hostname="localhost", loop=loop), "127.0.0.1", port)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(serve(int(sys.argv[1]), Mailbox(Path(sys.argv[2]))))
