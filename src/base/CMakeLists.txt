add_layer(base external::utf8proc external::xxhash external::zstd m)
