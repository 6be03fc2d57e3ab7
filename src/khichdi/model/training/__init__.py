"""Everything that needs torch to make a model. Serving imports none of it."""
