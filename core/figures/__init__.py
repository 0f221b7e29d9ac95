"""Functions from tables to Plotly figures and to the sentences that lead each page."""
