"""The app's pages: widgets in, a call to core, figures out."""
