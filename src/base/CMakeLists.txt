add_layer(base external::utf8proc m)
