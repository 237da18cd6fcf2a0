# Needs clang. From the repository's root:
#   CC=clang CXX=clang++ cmake -B build-fuzz -DUSQL_FUZZ=ON -DUSQL_SANITIZE=ON -DCMAKE_BUILD_TYPE=Debug
#   cmake --build build-fuzz --target fuzz_script
#   python3 tests/fuzz/seed.py build-fuzz/corpus
#   build-fuzz/tests/fuzz/fuzz_script -max_total_time=600 -max_len=4096 -artifact_prefix=build-fuzz/ build-fuzz/corpus
foreach(layer syntax bind)
  target_compile_options(usql_${layer} PRIVATE -fsanitize=fuzzer-no-link)
  target_link_options(usql_${layer} INTERFACE -fsanitize=fuzzer-no-link)
endforeach()
add_executable(fuzz_script script.c)
target_link_libraries(fuzz_script usql_bind)
target_link_options(fuzz_script PRIVATE -fsanitize=fuzzer -Wl,--wrap=path_resolve)
