"""Splits, metrics, calibration and abstention: arrays in, tables out, no torch."""
