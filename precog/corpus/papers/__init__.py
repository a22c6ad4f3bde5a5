"""Read a paper into records: masked descriptions and normalised scores."""
