"""Logistic regression: the baseline that any other model has to beat."""
