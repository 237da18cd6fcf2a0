add_layer(formats usql_partition usql_expr external::csv external::snappy external::lz4 external::brotlidec
  external::brotlienc)
