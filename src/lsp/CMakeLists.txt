add_layer(lsp usql_bind external::jansson)
