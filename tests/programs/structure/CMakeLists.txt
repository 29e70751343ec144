# A small library with debug information, for unit tests and as a seed for fuzzing. It is built
# without the project's options, which may add sanitizers. The end-to-end tests build their own.
set(sample ${PROJECT_BINARY_DIR}/programs/libshapes.so)
add_custom_command(OUTPUT ${sample}
  COMMAND ${CMAKE_COMMAND} -E make_directory ${PROJECT_BINARY_DIR}/programs
  COMMAND ${CMAKE_C_COMPILER} -O2 -g -shared -fPIC -nostartfiles -Wl,--build-id,-z,noseparate-code
          shapes.c by_hand.s -o ${sample}
  DEPENDS shapes.c by_hand.s
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
add_custom_target(structure_sample_file DEPENDS ${sample})

add_library(structure_sample INTERFACE)
add_dependencies(structure_sample structure_sample_file)
target_compile_definitions(structure_sample INTERFACE CULPRIT_SAMPLE_LIBRARY="${sample}")
