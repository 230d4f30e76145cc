"""The run folder: its tables, how rows are committed to them, and how a run is resumed."""
