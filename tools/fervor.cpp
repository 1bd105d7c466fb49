#include "compiler/driver/Driver.h"

int main(int argc, char **argv) { fervor::driver::runCommand({argv, argv + argc}); }
