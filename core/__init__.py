"""Everything Subtyper does, free of Streamlit."""
