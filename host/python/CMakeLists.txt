execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_core STABLE_ABI NB_SUPPRESS_WARNINGS)
shadekiln_unit(_core core)
target_link_libraries(_core PRIVATE shadekiln_library)
add_dependencies(_core shadekiln-loader)
set_target_properties(_core PROPERTIES INSTALL_RPATH $ORIGIN/lib)
install(TARGETS _core LIBRARY DESTINATION . COMPONENT python)
