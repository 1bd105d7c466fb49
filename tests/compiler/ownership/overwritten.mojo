# RUN: not %fervor --emit kgen %s 2>&1 | FileCheck %s


@fieldwise_init
struct Ticket(not Deinitable):
    pass


# CHECK: :[[@LINE+2]]:{{[0-9]+}}: error: 'ticket' is abandoned
# CHECK: :[[@LINE+2]]:{{[0-9]+}}: note: it is overwritten here
def replace(mut ticket: Ticket):
    ticket = Ticket()
