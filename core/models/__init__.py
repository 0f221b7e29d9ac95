"""The estimator contract, preprocessing, the training loop and the models."""
