# The component "programs" is what runs, and goes into wheels too. "development" is the CMake package.
include(CMakePackageConfigHelpers)

set_target_properties(shadekiln PROPERTIES INSTALL_RPATH $ORIGIN/../lib)
set_target_properties(shadekiln-loader PROPERTIES INSTALL_RPATH $ORIGIN)
install(TARGETS shadekiln_library EXPORT targets LIBRARY DESTINATION lib COMPONENT programs)
install(TARGETS shadekiln-loader DESTINATION lib COMPONENT programs)
install(TARGETS shadekiln DESTINATION bin COMPONENT programs)
if(SHADEKILN_BENCHMARKS)
  set_target_properties(shadekiln-bench PROPERTIES INSTALL_RPATH $ORIGIN/../lib)
  install(TARGETS shadekiln-bench DESTINATION bin COMPONENT programs)
endif()

install(FILES host/include/shadekiln.h DESTINATION include/shadekiln COMPONENT development)
install(DIRECTORY host kernels DESTINATION include/shadekiln COMPONENT development
        FILES_MATCHING PATTERN *.h REGEX "/host/(cli|include|loader|python)$" EXCLUDE)
install(EXPORT targets NAMESPACE Shadekiln:: FILE ShadekilnTargets.cmake
        DESTINATION lib/cmake/Shadekiln COMPONENT development)
write_basic_package_version_file(ShadekilnConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/ShadekilnConfig.cmake ${PROJECT_BINARY_DIR}/ShadekilnConfigVersion.cmake
        DESTINATION lib/cmake/Shadekiln COMPONENT development)
