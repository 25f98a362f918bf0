"""Steps that measure scores."""
