add_layer(catalog usql_formats external::sqlite3 external::jansson external::xxhash)
