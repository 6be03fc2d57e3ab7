"""One cog for each feature."""
