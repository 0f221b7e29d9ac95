"""The steps that every format shares. `../pipeline.py` puts them in order."""
