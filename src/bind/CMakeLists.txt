add_layer(bind usql_syntax usql_expr usql_catalog external::jansson)
