"""Another import path for names that are declared elsewhere."""

from .console import FileDescriptor, RawFileDescriptor
