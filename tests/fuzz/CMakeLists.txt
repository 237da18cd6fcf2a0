# Needs clang. docs/testing.md has the commands.
foreach(layer syntax bind plan)
  target_compile_options(usql_${layer} PRIVATE -fsanitize=fuzzer-no-link)
  target_link_options(usql_${layer} INTERFACE -fsanitize=fuzzer-no-link)
endforeach()
add_executable(fuzz_script script.c)
target_link_libraries(fuzz_script usql_plan)
target_link_options(fuzz_script PRIVATE -fsanitize=fuzzer -Wl,--wrap=path_resolve)
