"""Hashing."""

from .hash import DefaultHasher, Hashable, Hasher, default_hasher, hash, hash_bytes
