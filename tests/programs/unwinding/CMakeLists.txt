add_library(oracle MODULE oracle.cpp)
target_link_libraries(oracle PRIVATE culprit_injected culprit_unwind_setup rt)
target_link_options(oracle PRIVATE "LINKER:-z,now")

# Bound lazily, so that first calls go through the loader's resolver.
add_executable(varied varied.cpp)
target_link_options(varied PRIVATE "LINKER:-z,lazy")
add_executable(varied_unoptimised varied.cpp)
target_compile_options(varied_unoptimised PRIVATE -O0 -fno-omit-frame-pointer -fcf-protection -fno-pie)
target_link_options(varied_unoptimised PRIVATE -no-pie "LINKER:-z,now")
