"""What is asked of a run: one function a table. `tables.py` lists them."""
