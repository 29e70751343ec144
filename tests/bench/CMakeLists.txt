add_library(empty_handler MODULE empty_handler.c)
target_link_libraries(empty_handler PRIVATE rt)
set_target_properties(empty_handler PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/programs)
