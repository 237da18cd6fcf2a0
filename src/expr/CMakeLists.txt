add_layer(expr usql_column external::pcre2-8)
