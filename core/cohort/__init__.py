"""The Cohort type, its store and the catalogue."""
