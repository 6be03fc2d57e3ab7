"""The Discord bot. A message's path runs through `cogs.automatic`, `relay` and `sender`."""
