# RUN: not %fervor %s 2>&1 | FileCheck %s


def main():
    # CHECK: :[[@LINE+1]]:{{.*}} error: {{.*}}the format string needs argument 1, which is missing
    print("{} {}".format(1))
