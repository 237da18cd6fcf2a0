add_layer(partition usql_column external::isal external::zstd)
