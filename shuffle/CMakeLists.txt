add_layer(shuffle usql_operators external::zstd MPI::MPI_C)
