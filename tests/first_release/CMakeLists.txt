nvbench_add_fixture(first_release SOURCES program.cpp LINK nvbench_on_fake)
target_compile_options(first_release PRIVATE -O0)
