"""Tables to sentences, the methods text and the report."""
