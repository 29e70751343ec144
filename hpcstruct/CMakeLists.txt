set(sources
  analysis.cpp recover.cpp
  cache/cache.cpp cache/cached_analysis.cpp
  cfg/flow_graph.cpp cfg/returns.cpp
  decode/processor.cpp decode/x86_64/decode.cpp decode/x86_64/jump_table.cpp
  dwarf/debug_image.cpp dwarf/debug_info.cpp dwarf/definitions.cpp dwarf/source_paths.cpp
  dwarf/source_reader.cpp dwarf/unit.cpp
  elf/binary_file.cpp elf/elf_file.cpp elf/functions.cpp elf/names.cpp elf/stubs.cpp
  elf/symbols.cpp elf/unwind_ranges.cpp
  loops/havlak.cpp loops/machine_loops.cpp loops/placement.cpp loops/weave.cpp
  loops/work_sharing.cpp)
add_library(culprit_hpcstruct STATIC ${sources} cli/json.cpp)
target_link_libraries(culprit_hpcstruct PUBLIC culprit_structure libdw libelf PRIVATE zydis)

# The cache's key has a digest of the analysis, so that no change to it can meet a stale entry.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS *.h)
set(digest "")
foreach(file ${sources} ${headers})
  get_filename_component(file ${file} ABSOLUTE)
  file(SHA1 ${file} file_digest)
  string(SHA1 digest "${digest}${file_digest}")
endforeach()
string(SUBSTRING ${digest} 0 12 digest)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${sources} ${headers})
set_source_files_properties(cache/cache.cpp PROPERTIES
  COMPILE_DEFINITIONS CULPRIT_ANALYSIS_VERSION="${PROJECT_VERSION}-${digest}")

culprit_command(hpcstruct cli/main.cpp)
target_link_libraries(hpcstruct PRIVATE culprit_hpcstruct culprit_measurement)
