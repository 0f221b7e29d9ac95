"""Logistic regression on all features: the baseline that any other model has to beat."""
