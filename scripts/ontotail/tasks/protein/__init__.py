"""GO terms from protein sequence (Steinberg and Liu, section 3.2)."""
