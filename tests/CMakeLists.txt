find_package(GTest REQUIRED)
include(GoogleTest)

# Apart from the executable, or they would not compile until the program that they run was linked.
add_library(shadekiln_tests OBJECT)
shadekiln_unit(shadekiln_tests host)
shadekiln_unit(shadekiln_tests kernels)
shadekiln_unit(shadekiln_tests support program)
shadekiln_kernel_sources(shadekiln_tests support/test_kernels.cu)
target_link_libraries(shadekiln_tests PUBLIC shadekiln_library GTest::gmock_main
                      meshoptimizer::meshoptimizer PkgConfig::packages PNG::PNG TBB::tbb)

add_executable(shadekiln-tests)
target_link_libraries(shadekiln-tests PRIVATE shadekiln_tests)
add_dependencies(shadekiln-tests shadekiln)
gtest_discover_tests(shadekiln-tests WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
                     DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES)

# The Python tests build it against an installed copy. This is for the linter.
add_executable(render-a-frame EXCLUDE_FROM_ALL ../docs/examples/cmake/main.cpp)
target_link_libraries(render-a-frame PRIVATE Shadekiln::shadekiln)
