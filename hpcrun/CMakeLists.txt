# Code that runs inside the measured program: no exceptions, no C++ runtime, nothing exported by
# accident, and no access to thread-local data that could make the loader allocate.
add_library(culprit_injected INTERFACE)
target_compile_options(culprit_injected INTERFACE ${CULPRIT_INJECTED_OPTIONS}
  -fPIC -ftls-model=initial-exec -U_FORTIFY_SOURCE -U_GLIBCXX_ASSERTIONS)

# All that the sample handler can reach. A test holds its undefined symbols against a short list.
file(GLOB core_sources CONFIGURE_DEPENDS core/*.cpp core/gpu/*.cpp core/log/*.cpp core/modules/*.cpp
  core/python/*.cpp core/unwind/*.cpp core/unwind/${CMAKE_SYSTEM_PROCESSOR}/*.cpp
  sources/*.cpp sources/openmp/*.cpp sources/perf/*.cpp sources/timer/*.cpp)
list(FILTER core_sources EXCLUDE REGEX "/unwind/(libunwind_walker|setup).cpp$")
add_library(culprit_core STATIC ${core_sources})
target_link_libraries(culprit_core PRIVATE culprit_injected)

# What unwinding needs from the loader, and the second unwinder: not safe in a handler.
add_library(culprit_unwind_setup STATIC core/unwind/libunwind_walker.cpp core/unwind/setup.cpp)
target_link_libraries(culprit_unwind_setup PUBLIC culprit_core ${CMAKE_DL_LIBS}
  PRIVATE culprit_injected)
if(LIBUNWIND_INCLUDE_DIR)
  target_include_directories(culprit_unwind_setup SYSTEM PRIVATE ${LIBUNWIND_INCLUDE_DIR})
endif()

file(GLOB agent_sources CONFIGURE_DEPENDS agent/*.cpp control/*.cpp gpu/*.cpp)
foreach(name gomp loaded_module ompt runtimes task_entries ${CMAKE_SYSTEM_PROCESSOR})
  list(APPEND agent_sources agent/openmp/${name}.cpp)
endforeach()
add_library(culprit_agent MODULE ${agent_sources})
target_link_libraries(culprit_agent PRIVATE culprit_injected culprit_unwind_setup Threads::Threads)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/agent/exports.map)
# initfirst: other libraries' constructors are measured too. now: no lazy binding in a handler.
target_link_options(culprit_agent PRIVATE -static-libstdc++ -static-libgcc
  "LINKER:--version-script=${exports},--as-needed,-z,initfirst,-z,now,-z,nodelete,-z,defs"
  "LINKER:--exclude-libs,ALL") # see agent/exports.map
set_target_properties(culprit_agent PROPERTIES
  OUTPUT_NAME culprit-agent
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CULPRIT_AGENT_DIR}
  LINK_DEPENDS ${exports})
install(TARGETS culprit_agent DESTINATION ${CULPRIT_AGENT_DIR})

add_subdirectory(metrics)

# The GPU plug-ins. Each has a folder, and is built if its headers are there.
add_subdirectory(gpu/cuda)
add_subdirectory(gpu/driver)
add_subdirectory(gpu/opencl)
add_subdirectory(gpu/ranges)
if(TARGET culprit_ptx)
  add_subdirectory(gpu/ptx)
endif()

add_subdirectory(sources/papi)

file(GLOB_RECURSE launcher_sources CONFIGURE_DEPENDS launcher/*.cpp)
list(FILTER launcher_sources EXCLUDE REGEX /main.cpp$)
add_library(culprit_launcher STATIC ${launcher_sources})
target_link_libraries(culprit_launcher PUBLIC culprit_base culprit_core ${CMAKE_DL_LIBS})
target_compile_definitions(culprit_launcher PRIVATE
  CULPRIT_AGENT="${CULPRIT_AGENT_DIR}/libculprit-agent.so")
if(LIBPFM_INCLUDE_DIR)
  target_include_directories(culprit_launcher SYSTEM PRIVATE ${LIBPFM_INCLUDE_DIR})
endif()
# It checks the names and files of probes.
if(TARGET culprit_ptx)
  target_link_libraries(culprit_launcher PRIVATE culprit_ptx)
else()
  foreach(source classes lexer probes/options probes/own_probe)
    target_sources(culprit_launcher PRIVATE ${PROJECT_SOURCE_DIR}/common/ptx/${source}.cpp)
  endforeach()
endif()

culprit_command(hpcrun launcher/main.cpp)
target_link_libraries(hpcrun PRIVATE culprit_launcher)
# Loading the shared C++ runtime would take longer than all else that hpcrun does.
target_link_options(hpcrun PRIVATE -static-libstdc++ -static-libgcc "LINKER:--as-needed")
add_dependencies(hpcrun culprit_agent)

add_subdirectory(api)
add_subdirectory(calls)
include(mpi.cmake)
