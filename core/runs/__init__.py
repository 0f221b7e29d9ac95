"""What a run is: its settings, folder and status, its stored logits and models, and packing."""
