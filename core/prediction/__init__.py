"""Calls for new patients from a run's final model, or from a model saved as one file."""
