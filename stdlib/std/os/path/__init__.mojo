"""Paths as text."""

from .names import (
    basename,
    dirname,
    expanduser,
    expandvars,
    is_absolute,
    join,
    normpath,
    split,
    split_extension,
    splitroot,
)
from .queries import abspath, exists, getsize, isdir, isfile, islink, lexists, realpath
