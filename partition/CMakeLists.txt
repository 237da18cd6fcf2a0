add_layer(partition usql_column)
