# Small programs, each for one claim about hpcrun.
link_libraries(Threads::Threads)
foreach(name interruptions odd_stacks own_view sleepers tail_call whole_life)
  add_executable(${name} ${name}.c)
endforeach()
target_link_libraries(odd_stacks PRIVATE rt)
add_library(early_stage SHARED early_stage.c)
target_link_libraries(whole_life PRIVATE early_stage)
