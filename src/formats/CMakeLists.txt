add_layer(formats usql_partition usql_dotnet external::csv external::snappy external::lz4 external::brotlidec
  external::brotlienc rt)
