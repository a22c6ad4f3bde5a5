"""Cards, scores, the model catalogue and the fitted forecaster. See README.md in this folder."""
