"""The views of the Reliability page."""
