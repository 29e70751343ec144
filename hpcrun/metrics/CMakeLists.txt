# What all plug-ins that give kernel metrics share.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(culprit_metering STATIC ${sources})
target_compile_options(culprit_metering PRIVATE ${CULPRIT_INJECTED_OPTIONS} -fPIC)

culprit_plugin(metrics host/exports.map host/entry.cpp host/region.cpp host/saved_memory.cpp)
target_link_libraries(culprit_metrics PRIVATE culprit_metering)
add_dependencies(culprit_agent culprit_metrics)

configure_file(host/culprit_kernel.h ${PROJECT_BINARY_DIR}/include/culprit_kernel.h COPYONLY)
install(FILES host/culprit_kernel.h DESTINATION include)
