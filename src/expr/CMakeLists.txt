add_layer(expr usql_column m)
