# `lit build/tests` runs every test below this folder.
file(CONFIGURE OUTPUT lit.site.cfg.py @ONLY CONTENT [[
config.fervor_tools = r"@CMAKE_RUNTIME_OUTPUT_DIRECTORY@"
config.llvm_tools = r"@LLVM_TOOLS_BINARY_DIR@"
config.c_compiler = r"@CMAKE_C_COMPILER@"
config.python = r"@PROJECT_SOURCE_DIR@/.venv/bin/python"
config.test_exec_root = r"@CMAKE_CURRENT_BINARY_DIR@"
lit_config.load_config(config, r"@CMAKE_CURRENT_SOURCE_DIR@/lit.cfg.py")
]])

add_subdirectory(runtime)
add_subdirectory(fuzz)
