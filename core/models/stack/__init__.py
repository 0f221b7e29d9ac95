"""The stack: experts for each layer, and a combiner for each subset of layers."""
