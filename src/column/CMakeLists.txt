add_layer(column usql_base external::xxhash)
