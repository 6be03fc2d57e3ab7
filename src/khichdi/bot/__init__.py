"""The ways in: Discord, the web and the command line."""
