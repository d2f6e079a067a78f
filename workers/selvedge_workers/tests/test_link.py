import asyncio
from contextlib import suppress

from selvedge_workers.push.link import Link


class Unreachable(Link):
    """A lane of its first conversation fails, and after that no connection is answered."""

    def __init__(self):
        self.problems = []

    async def _converse(self):
        async def lane():
            raise ConnectionResetError("reset")

        if not self.problems:
            async with asyncio.TaskGroup() as lanes:
                lanes.create_task(lane())
        async with asyncio.timeout(0):
            await asyncio.Event().wait()

    async def _report_and_pause(self, problem):
        self.problems.append(problem)
        if len(self.problems) == 3:
            raise asyncio.CancelledError


def test_a_link_keeps_trying_when_a_broken_conversation_is_followed_by_silence():
    link = Unreachable()
    with suppress(asyncio.CancelledError):
        asyncio.run(link.run())
    assert link.problems == ["reset", "it did not answer in time", "it did not answer in time"]
