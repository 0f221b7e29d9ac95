"""A small panel of markers, distilled from the stack."""
