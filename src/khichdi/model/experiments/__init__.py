"""The two papers' systems, and `khichdi experiment`, which runs them with the one training loop and scorer."""
