"""The workspace, its locks and its bin, and files from the user or the web."""
