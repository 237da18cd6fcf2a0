add_layer(cluster usql_shuffle)
