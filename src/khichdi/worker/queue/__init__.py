"""Jobs over Redis Streams. Redis only carries: it needs no disk, and may restart at any time."""
