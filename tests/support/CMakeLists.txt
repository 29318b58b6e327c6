add_library(test_harness STATIC harness.cpp kernels.cu)
nvbench_use_internals(test_harness)
target_compile_options(test_harness PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)
target_link_libraries(test_harness PUBLIC internals_on_fake GTest::gmock)
