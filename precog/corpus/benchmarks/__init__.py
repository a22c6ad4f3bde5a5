"""Benchmarks by name. Start at `directory`, which tells which benchmark a name or a sentence means."""
