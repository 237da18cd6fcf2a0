add_executable(usql-mpi main.c options.c)
target_link_libraries(usql-mpi usql_cluster)
target_compile_definitions(usql-mpi PRIVATE USQL_VERSION="${PROJECT_VERSION}")
set_target_properties(usql-mpi PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
