"""The views of the Biomarkers page."""
