"""A run's settings, its folder, the worker that fills it, and the tables read from it."""
