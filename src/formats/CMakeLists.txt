add_layer(formats usql_partition external::csv)
