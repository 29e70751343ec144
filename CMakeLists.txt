cmake_minimum_required(VERSION 3.20)
project(Culprit VERSION 0.1.0 LANGUAGES C CXX)

option(CULPRIT_TESTS "Build the tests and the benchmark's programs" OFF)
option(CULPRIT_WERROR "Treat compiler warnings as errors" OFF)
option(CULPRIT_FUZZ "Link the fuzz targets with libFuzzer (needs Clang)" OFF)

include(GNUInstallDirs)
include(FeatureSummary)
include(cmake/settings.cmake)
include(cmake/dependencies.cmake)

add_subdirectory(common)
add_subdirectory(hpcrun)
add_subdirectory(hpcstruct)
add_subdirectory(hpcprof)
add_subdirectory(hpcview)

if(CULPRIT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

install(FILES LICENSE DESTINATION share/doc/culprit)
feature_summary(WHAT ENABLED_FEATURES DISABLED_FEATURES)
