"""Gene and miRNA names, and the prior graph between them."""
