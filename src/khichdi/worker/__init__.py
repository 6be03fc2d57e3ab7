"""The service: queue, serving loop and store."""
