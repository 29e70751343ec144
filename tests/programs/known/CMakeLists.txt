# Programs that time themselves and print "truth NAME SECONDS".
foreach(source callers.c depth.c loops.cpp pauses.c)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
endforeach()

find_package(MPI COMPONENTS C QUIET)
add_feature_info(MPI MPI_C_FOUND "the tests with MPI programs (libopenmpi-dev)")
if(MPI_C_FOUND)
  add_executable(imbalance imbalance.c)
  target_link_libraries(imbalance PRIVATE MPI::MPI_C)
  # The demo, so that it is compiled and linted with the rest.
  add_executable(heat ${PROJECT_SOURCE_DIR}/examples/heat.c)
  target_link_libraries(heat PRIVATE MPI::MPI_C)
endif()
