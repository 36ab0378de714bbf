"""The use cases, each written once. `allelebase.open()` returns them all as one `Database`."""
