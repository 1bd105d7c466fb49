"""Where `Hasher` was before Mojo 1.2."""

from std.hash import Hasher as _Hasher, default_hasher


@deprecated("'std.hashlib' is now 'std.hash'")
comptime Hasher = _Hasher
