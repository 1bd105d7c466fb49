"""The kinds of file that a `st_mode` tells apart."""

comptime S_IFMT = 0o170000
comptime S_IFDIR = 0o040000
comptime S_IFCHR = 0o020000
comptime S_IFBLK = 0o060000
comptime S_IFREG = 0o100000
comptime S_IFIFO = 0o010000
comptime S_IFLNK = 0o120000
comptime S_IFSOCK = 0o140000


def S_ISDIR(mode: Some[Intable]) -> Bool:
    return Int(mode) & S_IFMT == S_IFDIR


def S_ISCHR(mode: Some[Intable]) -> Bool:
    return Int(mode) & S_IFMT == S_IFCHR


def S_ISBLK(mode: Some[Intable]) -> Bool:
    return Int(mode) & S_IFMT == S_IFBLK


def S_ISREG(mode: Some[Intable]) -> Bool:
    return Int(mode) & S_IFMT == S_IFREG


def S_ISFIFO(mode: Some[Intable]) -> Bool:
    return Int(mode) & S_IFMT == S_IFIFO


def S_ISLNK(mode: Some[Intable]) -> Bool:
    return Int(mode) & S_IFMT == S_IFLNK


def S_ISSOCK(mode: Some[Intable]) -> Bool:
    return Int(mode) & S_IFMT == S_IFSOCK
