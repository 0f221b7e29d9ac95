"""From the text of a file or a sheet to cells and numbers, for the formats that are tables of text."""
