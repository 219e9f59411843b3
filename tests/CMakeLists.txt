find_package(GTest REQUIRED)
include(GoogleTest)

add_executable(shadekiln-tests)
shadekiln_folder_sources(shadekiln-tests host kernels program support)
target_link_libraries(shadekiln-tests PRIVATE shadekiln_host GTest::gmock GTest::gtest_main)
# The tests' own code is not where their time goes, and compiles twice as fast like this.
target_compile_options(shadekiln-tests PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O1>)
add_dependencies(shadekiln-tests shadekiln)
gtest_discover_tests(shadekiln-tests WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
                     DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES)
