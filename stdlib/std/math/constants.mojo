"""Mathematical constants, as literals that round once to any float type."""

comptime pi = 3.14159265358979323846264338327950288
comptime tau = 2 * pi
comptime e = 2.71828182845904523536028747135266250
comptime log2e = 1.44269504088896340735992468100189214
