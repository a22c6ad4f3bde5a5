"""Features, forecasters, calibration and evaluation."""
