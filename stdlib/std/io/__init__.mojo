"""Input and output."""

from std.format.writer import Writable, Writer
from .console import FileDescriptor, RawFileDescriptor, input, print
from .file import FileHandle, open
