"""The operating system."""

from .env import getenv, setenv, unsetenv
from .process import abort
