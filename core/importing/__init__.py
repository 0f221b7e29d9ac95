"""From the files that users bring to a Cohort: `assemble.import_cohort` runs the steps in order."""
