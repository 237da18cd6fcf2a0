add_layer(plan usql_bind)
