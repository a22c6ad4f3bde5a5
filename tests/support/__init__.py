"""What several test files share: scripted servers, simulated data and sample files."""
