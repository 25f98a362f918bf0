"""Networks: an encoder, a head, and the one training loop."""
