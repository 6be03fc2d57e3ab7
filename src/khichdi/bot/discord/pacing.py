"""Staying under Discord's rate limits by waiting. Meanwhile lines gather, and then share a post."""

import asyncio
import time
from collections import deque

_POSTS_PER_WINDOW = 5
_WINDOW_SECONDS = 5.2
_UNSPACED_POSTS = 2
_SPACING_SECONDS = 1.0
# The rest of Discord's overall limit is left for commands.
_SHARE_OF_REQUESTS = 0.7
_OVERALL_BURST_SECONDS = 0.25


class Pacer:
    def __init__(self, requests_per_second: float) -> None:
        self._gap_seconds = 1 / (_SHARE_OF_REQUESTS * requests_per_second)
        self._posted_at: dict[int, deque[float]] = {}
        self._next_slot = 0.0

    def delay_for(self, channel_id: int) -> float:
        """Seconds until this channel may have another post."""
        now = time.monotonic()
        recent = [moment for moment in self._posted_at.get(channel_id, ()) if moment > now - _WINDOW_SECONDS]
        ready_at = recent[-1] + _SPACING_SECONDS if len(recent) >= _UNSPACED_POSTS else now
        if len(recent) >= _POSTS_PER_WINDOW:
            ready_at = max(ready_at, recent[0] + _WINDOW_SECONDS)
        return max(ready_at - now, 0)

    async def wait_for_any_request(self) -> None:
        now = time.monotonic()
        self._next_slot = max(self._next_slot, now - _OVERALL_BURST_SECONDS) + self._gap_seconds
        await asyncio.sleep(self._next_slot - now)

    def note_post(self, channel_id: int) -> None:
        now = time.monotonic()
        # Kept in order of last use, so that idle channels are forgotten from the front.
        moments = self._posted_at[channel_id] = self._posted_at.pop(channel_id, deque(maxlen=_POSTS_PER_WINDOW))
        moments.append(now)
        while self._posted_at[oldest := next(iter(self._posted_at))][-1] < now - _WINDOW_SECONDS:
            del self._posted_at[oldest]
