add_layer(syntax usql_column)
