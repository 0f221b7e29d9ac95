"""The Cohort type, its report, its quality and its store."""
