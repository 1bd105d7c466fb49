// Runs any pass of the compiler on textual IR.
#include "compiler/dialects/Dialects.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  fervor::registerDialects(registry);
  return mlir::asMainReturnCode(
      mlir::MlirOptMain(argc, argv, "Runs Fervor's passes on textual IR\n", registry));
}
