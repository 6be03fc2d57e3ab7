"""A Discord bot that translates code-mixed Hindi and English chat."""
