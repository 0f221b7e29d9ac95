"""The baselines of both papers, each written from its method's description."""
