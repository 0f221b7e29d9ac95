"""The views of the Runs page."""
