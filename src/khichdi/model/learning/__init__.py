"""Learning from corrections: screen them, expand taught words, fine-tune, and gate the result."""
