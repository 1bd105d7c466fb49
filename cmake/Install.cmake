# Installs the `fervor` folder of a wheel, less its Python sources, and the command that leads to it.
set(home ${FERVOR_INSTALL_DIR})
install(TARGETS fervor DESTINATION ${home}/bin)
install(TARGETS fervor_runtime fervor_program DESTINATION ${home}/lib/fervor)
install(FILES ${FERVOR_LIBRARY_DIR}/libbuiltins.a ${FERVOR_LIBRARY_DIR}/std.mojoc
  ${FERVOR_LIBRARY_DIR}/std.prebuilt tools/debug/gdb_printers.py
  DESTINATION ${home}/lib/fervor)
install(DIRECTORY stdlib/std DESTINATION ${home}/lib/fervor/source FILES_MATCHING PATTERN *.mojo)
install(FILES runtime/hal/hal.h runtime/model/fervor.h DESTINATION ${home}/include)
install(TARGETS fervor_core DESTINATION ${home})
if(SKBUILD)
  install(TARGETS fervor_launcher DESTINATION ${SKBUILD_SCRIPTS_DIR})
else()
  install(TARGETS fervor_launcher DESTINATION bin)
endif()
