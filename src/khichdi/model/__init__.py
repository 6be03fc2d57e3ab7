"""Text in, text out: markup, detection, engines, training and scoring."""
