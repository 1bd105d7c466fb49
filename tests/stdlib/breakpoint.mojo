# RUN: not --crash %fervor %s | FileCheck %s


def main():
    # CHECK: before
    print("before")
    breakpoint()
    # CHECK-NOT: after
    print("after")
