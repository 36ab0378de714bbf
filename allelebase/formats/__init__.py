"""Files to counts and back. One module a layout; one grid-reading step serves them all."""
