"""The standard library. Every module sees the names in `std.prelude`."""
