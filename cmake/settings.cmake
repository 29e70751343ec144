# Language, warnings and output folders, for every target.

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

add_compile_options(-Wall -Wextra)
# Designated initialisers leave members at their defaults on purpose.
add_compile_options(-Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # GCC 12 warns falsely about "text" + std::string (GCC bug 105329). Only for the compiler
  # proper: clang-tidy reads the same command line.
  add_compile_options(-Wno-restrict)
elseif(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # It takes any reference that a function returns for one into a temporary argument.
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Wno-dangling-reference>)
endif()
if(CULPRIT_WERROR)
  add_compile_options(-Werror)
endif()
if(CULPRIT_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()
if(CULPRIT_SANITIZERS)
  add_compile_options(-g1 -fsanitize=${CULPRIT_SANITIZERS} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${CULPRIT_SANITIZERS})
endif()

include_directories(${PROJECT_SOURCE_DIR})

# The build tree has the layout of an installation, so hpcrun finds its agent the same way in both.
set(CULPRIT_AGENT_DIR lib/culprit)

# For code inside the measured program. Some of its wrappers must end in jumps, whatever the build
# type and the site's own flags are.
set(CULPRIT_INJECTED_OPTIONS -O2 -foptimize-sibling-calls -fno-exceptions -fno-rtti
  -fvisibility=hidden -fasynchronous-unwind-tables)

# culprit_plugin(NAME EXPORTS SOURCE...) builds culprit_NAME as lib/culprit/libculprit-NAME.so, which
# exports only what the version script EXPORTS lists and brings no C++ runtime into the program.
function(culprit_plugin name exports)
  set(target culprit_${name})
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/${exports})
  add_library(${target} MODULE ${ARGN})
  target_compile_options(${target} PRIVATE ${CULPRIT_INJECTED_OPTIONS})
  target_link_libraries(${target} PRIVATE ${CMAKE_DL_LIBS} Threads::Threads)
  target_link_options(${target} PRIVATE -static-libstdc++ -static-libgcc
    "LINKER:--version-script=${exports},--as-needed,-z,now,-z,nodelete")
  if(NOT CULPRIT_SANITIZERS)  # their runtime is in the program
    target_link_options(${target} PRIVATE LINKER:-z,defs)
  endif()
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME culprit-${name}
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CULPRIT_AGENT_DIR}
    LINK_DEPENDS ${exports})
  install(TARGETS ${target} DESTINATION ${CULPRIT_AGENT_DIR})
endfunction()

function(culprit_command name)
  add_executable(${name} ${ARGN})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  install(TARGETS ${name} DESTINATION bin)
  if(name STREQUAL "hpcrun")
    return()
  endif()
  # A cluster's libraries are seldom where the loader looks, and the archive brings its own. Unlike
  # a RUNPATH, an RPATH also holds for what those need.
  set_target_properties(${name} PROPERTIES
    INSTALL_RPATH "$ORIGIN/../${CULPRIT_AGENT_DIR}/runtime" INSTALL_RPATH_USE_LINK_PATH ON)
  target_link_options(${name} PRIVATE LINKER:--disable-new-dtags)
endfunction()
