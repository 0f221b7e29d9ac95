"""Attribution, biomarker rankings and subnetworks."""
